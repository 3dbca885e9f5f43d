#pragma once

#include <filesystem>
#include <string>

#include "clwrap/detail/build_settings.hpp"
#include "clwrap/impl/base/counted.hpp"
#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/source/decoding.hpp"
#include "clwrap/impl/source/name_index.hpp"
#include "clwrap/impl/source/scanner.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

constexpr std::size_t max_source_bytes = std::size_t{64} << 20;

/// What a kernel gets for `#include <assert.h>`, unless the user has a header of that name. Only the checker's variant
/// of a program defines CLWRAP_KERNEL_ASSERT. As in C, the header may be included again after a change of NDEBUG.
inline constexpr const char* assert_header = R"(#undef assert
#if defined(CLWRAP_KERNEL_ASSERT) && !defined(NDEBUG)
#define assert(condition) CLWRAP_KERNEL_ASSERT((condition), #condition)
#else
#define assert(condition) ((void)0)
#endif
)";

/// `path` without "." and ".." steps.
inline std::string normal_path(std::string_view path) { return path_text(native_path(path).lexically_normal()); }

/// The pasted text is part of the keys of stored files, so the rules under which those were written stay available.
enum class PastingRules {
    release_1_0,  // As the next, but no macro is expanded on the host, and `pop_macro` weakens `#pragma once`.
    release_1_1,  // There is no <assert.h> of clwrap's own.
    current,
};

/// One file or text, decoded and scanned once however often it is included.
struct SourceFile final : Counted {
    enum class Place { disk, header, embedded };

    std::size_t index = 0;
    Place place = Place::disk;
    std::string name;          // In diagnostics.
    std::string directory;     // Where its own includes are looked for first; ends in a slash unless empty.
    std::size_t found_at = 0;  // The place in the search path, from 1, at which it was last found.
    std::string text;
    std::string_view bundle;  // See SourcePart.
    std::string problem;      // Why it cannot be compiled.
    Scan scan;
    std::size_t times_pasted = 0;  // In the current pass.
    std::string once_macro;        // The include guard that stands in for its `#pragma once`; empty without that.
    std::string guard;             // The macro that keeps it from being included twice; empty if that is not certain.

    void find_guards() {
        guard = scan.include_guard;
        bool is_certain = true;
        for (const Directive& directive : scan.directives) {
            if (directive.kind == Directive::Kind::open || directive.kind == Directive::Kind::include)
                is_certain = false;
            if (directive.kind != Directive::Kind::once) continue;
            once_macro = join({"CLWRAP_ONCE_", index});
            if (is_certain) guard = once_macro;
        }
    }
};

/// The files of one build. Each is read once, so that all passes of the build see the same text.
class SourceFiles {
public:
    using Place = SourceFile::Place;

    const PastingRules rules;
    List<Ref<SourceFile>> all;
    List<SourceFile*> roots;  // The defines, and then what the user listed.
    std::string title;        // The name of the first thing that the user listed.
    std::string missing;      // The listed files that could not be read, a line each.
    std::size_t total_bytes = 0;
    SourceFile* own_assert_header = nullptr;  // Null until an include has found it.

    SourceFiles(const SourceParts& parts, const BuildSettings& settings, PastingRules wanted = PastingRules::current)
        : rules(wanted), parts_(parts), settings_(settings) {
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (parts[i].kind == SourcePart::Kind::embedded) offer(Place::embedded, i);
        }
        for (std::size_t i = 0; i < settings.headers.size(); ++i) offer(Place::header, i);

        std::string macros;
        for (const std::string& line : settings.macro_lines) macros += line;
        if (!macros.empty()) roots.push_back(&add(Place::disk, "<defines>", macros));
        const std::size_t first_listed = roots.size();
        std::size_t unnamed = 0;
        for (const SourcePart& part : parts) {
            if (part.kind == SourcePart::Kind::file || part.kind == SourcePart::Kind::embedded_file)
                add_root_file(part);
            if (part.kind != SourcePart::Kind::text) continue;
            const std::string name = !part.name.empty() ? part.name
                                     : ++unnamed == 1   ? "<source>"
                                                        : join({"<source ", unnamed, ">"});
            roots.push_back(&add(Place::disk, name, part.bytes));
        }
        if (first_listed < roots.size()) title = roots[first_listed]->name;
    }

    const SourceFile* named(std::string_view name) const { return at(names_.find(name)); }

    /// The file that `#include spelling` means in `from`, where the spelling has its quotes or brackets; or null.
    /// For `#include_next`, the search starts after the place where `from` was found.
    SourceFile* resolve(const SourceFile& from, std::string_view spelling, bool next = false) {
        if (next) return search(from, spelling, nullptr, from.found_at);
        const std::string key = join({static_cast<int>(from.place), from.bundle, "\n", from.directory, "\n", spelling});
        const std::size_t known = resolved_.find(key);
        if (known != npos) return known == absent ? nullptr : at(known);
        SourceFile* const found = search(from, spelling, nullptr);
        resolved_.set(key, found != nullptr ? found->index : absent);
        return found;
    }

    /// Whether the folder of a listed file holds the header `spelling`.
    bool is_beside_a_root(std::string_view spelling) const {
        for (const SourceFile* root : roots) {
            const std::string path = join({root->directory, spelling.substr(1, spelling.size() - 2)});
            std::error_code ignored;
            if (root->place == Place::disk && std::filesystem::is_regular_file(native_path(path), ignored)) return true;
        }
        return false;
    }

    /// The folders in which resolve() looks.
    std::string search_path(const SourceFile& from, std::string_view spelling) {
        std::string folders;
        search(from, spelling, &folders);
        return folders;
    }

private:
    static constexpr std::size_t absent = npos - 1;  // In resolved_, for an include that was not found.

    static std::string absolute(const std::string& path) {
        std::error_code ignored;
        return normal_path(path_text(std::filesystem::absolute(native_path(path.empty() ? "." : path), ignored)));
    }

    SourceFile* at(std::size_t position) const noexcept { return position == npos ? nullptr : all[position].get(); }
    const SourceParts& in_memory(Place place) const noexcept {
        return place == Place::header ? settings_.headers : parts_;
    }

    /// Lets a header or an embedded file be found by its name. It is decoded only if something includes it.
    void offer(Place place, std::size_t position) {
        const SourcePart& part = in_memory(place)[position];
        const std::string identity = join({static_cast<int>(place), normal_path(part.name)});
        const std::size_t earlier = offered_.find(identity);
        if (place == Place::embedded && earlier != npos && parts_[earlier].bytes != part.bytes)
            append(missing, {"\n  '", part.name, "' is embedded twice, with different contents"});
        offered_.set(identity, position);
    }

    void add_root_file(const SourcePart& part) {
        if (SourceFile* const file =
                open(part.kind == SourcePart::Kind::file ? Place::disk : Place::embedded, part.name)) {
            roots.push_back(file);
            return;
        }
        std::error_code error;
        const bool folder = std::filesystem::is_directory(native_path(part.name), error);
        append(missing, {"\n  '", part.name, "' ",
                         folder  ? "is a folder"
                         : error ? join({"(", error.message(), ")"})
                                 : "cannot be read",
                         ", looked for at ", absolute(part.name)});
    }

    SourceFile* search(const SourceFile& from, std::string_view spelling, std::string* folders,
                       std::size_t skipped = 0) {
        const std::string_view name = spelling.substr(1, spelling.size() - 2);
        SourceFile* found = nullptr;
        std::size_t position = 0;
        const auto look = [&](Place place, const std::string& folder) {
            if (found != nullptr) return;
            const bool alone = folder.empty() || native_path(name).is_absolute();
            found = open(place, alone ? std::string(name) : join({folder, ends_with(folder, "/") ? "" : "/", name}));
            if (folders != nullptr && place == Place::disk && !contains(*folders, join({"'", absolute(folder), "'"})))
                append_item(*folders, ", ", {"'", absolute(folder), "'"});
        };
        // Text has no folder of its own, and its headers in memory come before the working directory.
        if (spelling[0] == '"' && skipped == 0 && (from.place != Place::disk || !from.directory.empty()))
            look(from.place, from.directory);
        const auto look_along_path = [&](Place place, const std::string& folder) {
            if (found != nullptr || ++position <= skipped) return;
            look(place, folder);
            if (found != nullptr) found->found_at = position;
        };
        look_along_path(Place::header, "");
        for (const bool own : {true, false}) {
            for (const SourcePart& part : parts_) {
                if (part.kind == SourcePart::Kind::embedded_dir && (part.bundle == from.bundle) == own)
                    look_along_path(Place::embedded, part.name);
            }
        }
        for (const std::string& folder : settings_.include_dirs) look_along_path(Place::disk, folder);
        look_along_path(Place::disk, "");
        if (found != nullptr || name != "assert.h" || rules != PastingRules::current) return found;
        if (own_assert_header == nullptr) own_assert_header = &add(Place::header, "<assert.h>", assert_header);
        return own_assert_header;
    }

    SourceFile* open(Place place, const std::string& path) {
        std::error_code error;
        if (path.find('\0') != npos) return nullptr;
        // The real path is a file's identity, so that `#pragma once` holds through links.
        const std::string identity =
            join({static_cast<int>(place), place == Place::disk
                                               ? path_text(std::filesystem::canonical(native_path(path), error))
                                               : normal_path(path)});
        if (error) return nullptr;
        if (SourceFile* const known = at(identities_.find(identity))) return known;
        const std::size_t offered = offered_.find(identity);
        std::string bytes;
        if (place == Place::disk ? !File(path, false).read(bytes, total_bytes < max_source_bytes ? max_source_bytes : 0)
                                 : offered == npos)
            return nullptr;
        SourceFile& file =
            add(place, normal_path(path), place == Place::disk ? bytes : in_memory(place)[offered].bytes);
        if (place == Place::embedded) file.bundle = parts_[offered].bundle;
        file.directory = path.substr(0, path.rfind('/') + 1);
        if (place == Place::disk && file.directory.empty()) file.directory = "./";
        identities_.set(identity, file.index);
        return &file;
    }

    SourceFile& add(Place place, const std::string& name, std::string_view bytes) {
        SourceFile* const file = all.push_back(new SourceFile).get();
        file->index = all.size() - 1;
        file->place = place;
        file->name = valid_utf8(name);
        for (char& c : file->name) c = static_cast<unsigned char>(c) < 0x20 ? ' ' : c;
        if (named(file->name) != nullptr) append(file->name, {" (", file->index, ")"});
        names_.set(file->name, file->index);

        total_bytes += bytes.size();
        if (total_bytes > max_source_bytes) {
            file->problem =
                join({"'", file->name, "' takes the source past clwrap's limit of ", max_source_bytes >> 20, " MiB"});
        } else if (const char* problem = decode_source(bytes, file->text)) {
            file->problem = join({"'", file->name, "' ", problem});
        } else {
            file->scan.read(file->text);
            file->find_guards();
        }
        return *file;
    }

    const SourceParts& parts_;
    const BuildSettings& settings_;
    NameIndex offered_;                        // Into in_memory().
    NameIndex identities_, resolved_, names_;  // Into `all`.
};

}  // namespace detail
CLWRAP_IMPL_END
