#include <random>

#include "support/support.hpp"

namespace {

/// Counts its live instances, and owns memory so that a sanitizer sees each misuse.
struct ListElement {
    static inline int alive = 0, copies_until_failure = -1;
    std::string text;

    explicit ListElement(std::size_t number = 0) : text(std::string(40, 'x') + std::to_string(number)) { ++alive; }
    ListElement(const ListElement& other) : text(other.text) {
        if (copies_until_failure >= 0 && copies_until_failure-- == 0) throw std::bad_alloc();
        ++alive;
    }
    ListElement(ListElement&& other) noexcept : text(std::move(other.text)) { ++alive; }
    ListElement& operator=(const ListElement&) = default;
    ListElement& operator=(ListElement&&) noexcept = default;
    ~ListElement() { --alive; }

    bool operator==(const ListElement& other) const { return text == other.text; }
};

using ElementList = detail::List<ListElement>;

}  // namespace

TEST_CASE("a List does what a std::vector does, and destroys each element once") {
    std::mt19937 random(7);
    ElementList list;
    std::vector<ListElement> model;
    for (int step = 0; step < 3000; ++step) {
        const std::size_t operation = random() % 14, count = random() % 24, gap = random() % (model.size() + 1);
        const auto place = model.begin() + static_cast<std::ptrdiff_t>(gap);
        const bool at_element = gap < model.size();
        const ListElement value(count);
        const auto is_chosen = [&](const ListElement& each) { return each.text.back() == value.text.back(); };
        if (operation == 0) {
            CHECK(list.push_back(value) == model.emplace_back(value));
        } else if (operation == 1) {
            CHECK(list.emplace_back() == model.emplace_back());
        } else if (operation == 2 && at_element) {
            list.push_back(list[gap]);
            model.push_back(model[gap]);
        } else if (operation == 3) {
            list.insert(list.begin() + gap, value);
            model.insert(place, value);
        } else if (operation == 4 && at_element) {
            list.erase(&list[gap]);
            model.erase(place);
        } else if (operation == 5 && at_element) {
            list.pop_back();
            model.pop_back();
        } else if (operation == 6) {
            list.erase_if(is_chosen);
            model.erase(std::remove_if(model.begin(), model.end(), is_chosen), model.end());
        } else if (operation == 7) {
            list.resize(count);
            model.resize(count);
        } else if (operation == 8) {
            list.resize(count, value);
            model.resize(count, value);
        } else if (operation == 9 && at_element && count < 4) {
            list.assign(count, list[gap]);
            model.assign(count, ListElement(model[gap]));
        } else if (operation == 10) {
            const ElementList more{value, ListElement(gap)};
            list.append(more.begin(), more.end());
            model.insert(model.end(), more.begin(), more.end());
        } else if (operation == 11) {
            ElementList copy = list;
            list.clear();
            list.swap(copy);
        } else if (operation == 12) {
            ElementList moved = std::move(list);
            list = std::move(moved);
        } else if (operation == 13) {
            list.reserve(count);
            CHECK(list.capacity() >= count);
        }
        CAPTURE(step, operation);
        REQUIRE(std::equal(list.begin(), list.end(), model.begin(), model.end()));
        REQUIRE(ListElement::alive == static_cast<int>(2 * model.size() + 1));
        const auto found = std::find_if(model.begin(), model.end(), is_chosen);
        REQUIRE(list.find_if(is_chosen) == (found == model.end() ? nullptr : list.data() + (found - model.begin())));
        REQUIRE(list.contains(value) == (std::count(model.begin(), model.end(), value) != 0));
        REQUIRE((list.empty() ? model.empty() : list.front() == model.front() && list.back() == model.back()));
    }
}

TEST_CASE("a List loses and leaks nothing when a copy fails") {
    ElementList list(3, ListElement(1)), target(2);
    ListElement::copies_until_failure = 2;
    CHECK_THROWS_AS(target = list, std::bad_alloc);
    ListElement::copies_until_failure = 0;
    CHECK_THROWS_AS(list.push_back(list.front()), std::bad_alloc);
    CHECK(target.size() == 2);
    CHECK(std::count(list.begin(), list.end(), ListElement(1)) == 3);
    CHECK(ListElement::alive == 5);
}

TEST_CASE("a List destroys its last element first") {
    std::vector<int> destroyed;
    {
        detail::List<std::shared_ptr<void>> list;
        for (int i = 0; i < 5; ++i) list.push_back({nullptr, [&destroyed, i](void*) { destroyed.push_back(i); }});
    }
    CHECK(destroyed == std::vector<int>{4, 3, 2, 1, 0});
}
