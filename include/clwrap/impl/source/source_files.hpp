#pragma once

#include <filesystem>
#include <string>

#include "clwrap/detail/build_settings.hpp"
#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/source/assert_header.hpp"
#include "clwrap/impl/source/decoding.hpp"
#include "clwrap/impl/source/name_index.hpp"
#include "clwrap/impl/source/source_file.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

constexpr std::size_t max_source_bytes = std::size_t{64} << 20;
constexpr std::size_t max_include_depth = 2000;

/// `path` without "." and ".." steps.
inline std::string normal_path(std::string_view path) { return path_text(native_path(path).lexically_normal()); }

/// The pasted text is part of the keys of stored files, so the rules under which those were written stay available.
enum class PastingRules {
    release_1_0,  // As the next, but no macro is expanded on the host, and `pop_macro` weakens `#pragma once`.
    release_1_1,  // There is no <assert.h> of clwrap's own.
    current,
};

/// The files of one build. Each is read once, so that all passes of the build see the same text.
class SourceFiles {
public:
    using Place = SourceFile::Place;

    SourceFiles(const SourceParts& parts, const BuildSettings& settings, PastingRules rules = PastingRules::current)
        : parts_(parts), settings_(settings), rules_(rules) {
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (parts[i].kind == SourcePart::Kind::embedded) offer(Place::embedded, i);
        }
        for (std::size_t i = 0; i < settings.headers.size(); ++i) offer(Place::header, i);

        std::string macros;
        for (const std::string& line : settings.macro_lines) macros += line;
        if (!macros.empty()) roots_.push_back(add(Place::disk, "<defines>", macros).index);
        std::size_t unnamed = 0;
        for (const SourcePart& part : parts) {
            if (part.kind == SourcePart::Kind::text) {
                const std::string name = !part.name.empty() ? part.name
                                         : ++unnamed == 1   ? "<source>"
                                                            : join({"<source ", unnamed, ">"});
                roots_.push_back(add(Place::disk, name, part.bytes).index);
            } else if (part.kind == SourcePart::Kind::file || part.kind == SourcePart::Kind::embedded_file) {
                add_root_file(part);
            } else {
                continue;
            }
            if (title_.empty() && !roots_.empty()) title_ = (*this)[roots_.back()].name;
        }
    }

    SourceFile& operator[](std::size_t index) const noexcept { return *files_[index]; }
    std::size_t size() const noexcept { return files_.size(); }
    std::size_t bytes() const noexcept { return bytes_; }
    PastingRules rules() const noexcept { return rules_; }
    /// Whether an include has found clwrap's own <assert.h>.
    bool has_assert_header() const noexcept { return assert_header_ != nullptr; }
    /// The defines, and then what the user listed.
    const List<std::size_t>& roots() const noexcept { return roots_; }
    /// The listed files that could not be read, a line each.
    const std::string& missing() const noexcept { return missing_; }
    /// The name of the first thing that the user listed.
    const std::string& title() const noexcept { return title_; }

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
        bool found = false;
        for (const std::size_t root : roots_) {
            const std::string path = join({files_[root]->directory, spelling.substr(1, spelling.size() - 2)});
            std::error_code ignored;
            found = found || (files_[root]->place == Place::disk &&
                              std::filesystem::is_regular_file(native_path(path), ignored));
        }
        return found;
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

    SourceFile* at(std::size_t position) const noexcept { return position == npos ? nullptr : files_[position].get(); }
    const SourceParts& in_memory(Place place) const noexcept {
        return place == Place::header ? settings_.headers : parts_;
    }

    /// Lets a header or an embedded file be found by its name. It is decoded only if something includes it.
    void offer(Place place, std::size_t position) {
        const SourcePart& part = in_memory(place)[position];
        const std::string identity = join({static_cast<int>(place), normal_path(part.name)});
        const std::size_t earlier = offered_.find(identity);
        if (place == Place::embedded && earlier != npos && parts_[earlier].bytes != part.bytes)
            append(missing_, {"\n  '", part.name, "' is embedded twice, with different contents"});
        offered_.set(identity, position);
    }

    void add_root_file(const SourcePart& part) {
        if (const SourceFile* file =
                open(part.kind == SourcePart::Kind::file ? Place::disk : Place::embedded, part.name)) {
            roots_.push_back(file->index);
            return;
        }
        std::error_code error;
        const bool folder = std::filesystem::is_directory(native_path(part.name), error);
        append(missing_, {"\n  '", part.name, "' ",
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
        if (found != nullptr || name != "assert.h" || rules_ != PastingRules::current) return found;
        if (assert_header_ == nullptr) assert_header_ = &add(Place::header, "<assert.h>", assert_header);
        return assert_header_;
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
        if (place == Place::disk ? !File(path, false).read(bytes, bytes_ < max_source_bytes ? max_source_bytes : 0)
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
        const Ref<SourceFile> file = new SourceFile;
        file->index = files_.size();
        file->place = place;
        file->name = valid_utf8(name);
        for (char& c : file->name) c = static_cast<unsigned char>(c) < 0x20 ? ' ' : c;
        if (named(file->name) != nullptr) append(file->name, {" (", file->index, ")"});
        files_.push_back(file);
        names_.set(file->name, file->index);

        bytes_ += bytes.size();
        if (bytes_ > max_source_bytes) {
            file->problem =
                join({"'", file->name, "' takes the source past clwrap's limit of ", max_source_bytes >> 20, " MiB"});
        } else if (const char* problem = decode_source(bytes, file->text)) {
            file->problem = join({"'", file->name, "' ", problem});
        } else {
            file->scan = Scanner::scan(file->text);
        }
        return *file;
    }

    const SourceParts& parts_;
    const BuildSettings& settings_;
    const PastingRules rules_;
    SourceFile* assert_header_ = nullptr;
    List<Ref<SourceFile>> files_;
    List<std::size_t> roots_;
    NameIndex offered_;                        // Into in_memory().
    NameIndex identities_, resolved_, names_;  // Into files_.
    std::string missing_, title_;
    std::size_t bytes_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
