#!/usr/bin/env bash
# cmake/reference.cmake on a header of its own: what it lists, what it leaves out, and when it fails.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

generate() { cmake "-Droot=$scratch" "$@" -P "$root/cmake/reference.cmake"; }

mkdir -p docs include/clwrap
cat >include/clwrap/thing.hpp <<'END'
CLWRAP_NAMESPACE_BEGIN
namespace detail {
void hidden_detail();
}  // namespace detail

/// A thing; it has
/// two lines.
template <class T>
class Thing : public detail::Base {
public:
    /// Makes one.
    explicit Thing(int size, const Order& order = {}) noexcept
        : size_{size}, order_(order) {}
    /// An element.
    template <class Index, detail::IfSizes<Index> = 0>
    T& operator[](Index index) const {
        if (index == 0) { hidden_body(); }
    }
    /// @private Not for users.
    void hidden_member();
    int count = 0;  ///< How many.

private:
    void hidden_private();
};

/// A free function.
int twice(int number);
CLWRAP_NAMESPACE_END
END
silently generate
output=$(tr -d '`' <docs/reference.md)
names 'template <class T> class Thing' 'A thing; it has two lines.' \
    '| explicit Thing(int size, const Order& order = {}) noexcept | Makes one. |' \
    '| template <class Index> T& operator[](Index index) const | An element. |' \
    '| int count = 0 | How many. |' '| int twice(int number) | A free function. |' '[Thing](#thing), [twice](#thinghpp)'
[[ $output != *hidden_* ]] || fail "the page shows what is not public: $output"
silently generate -Dcheck=ON

sed -i.old 's/A free function/Another meaning/' include/clwrap/thing.hpp
expect 1 generate -Dcheck=ON
names "out of date"

sed -i.old -e '/Another meaning/d' -e '/Makes one/d' -e 's|///< How many.||' include/clwrap/thing.hpp
expect 1 generate
names "no /// contract" "int twice(int number)" "explicit Thing(" "int count"
