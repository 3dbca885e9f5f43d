#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "clwrap/impl/source/name_table.hpp"
#include "clwrap/impl/program/options.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

constexpr std::size_t max_source_bytes = std::size_t{64} << 20;
constexpr std::size_t max_include_depth = 2000;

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

    /// Line `number`, from 1; empty past the end.
    std::string_view line(std::size_t number) const noexcept {
        std::string_view rest = text;
        for (; number > 1 && !rest.empty(); --number) take_until(rest, '\n');
        return take_until(rest, '\n');
    }
};

/// `path` without "." and ".." steps.
inline std::string normal_path(std::string_view path) {
    return path_text(native_path(path).lexically_normal());
}

/// The files of one build. Each is read once, so that all passes of the build see the same text.
class SourceFiles {
public:
    using Place = SourceFile::Place;

    SourceFiles(const SourceParts& parts, const BuildSettings& settings) : settings_(settings) {
        for (const SourcePart& part : parts) {
            if (part.kind == SourcePart::Kind::embedded) offer(Place::embedded, part);
            if (part.kind == SourcePart::Kind::embedded_dir) embedded_dirs_.push_back(&part);
        }
        for (const SourcePart& header : settings.headers) offer(Place::header, header);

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

    SourceFile& operator[](std::size_t index) const noexcept { return static_cast<SourceFile&>(*files_[index]); }
    std::size_t size() const noexcept { return files_.size(); }
    std::size_t bytes() const noexcept { return bytes_; }
    /// The defines, and then what the user listed.
    const std::vector<std::size_t>& roots() const noexcept { return roots_; }
    /// The listed files that could not be read, a line each.
    const std::string& missing() const noexcept { return missing_; }
    /// The name of the first thing that the user listed.
    const std::string& title() const noexcept { return title_; }

    const SourceFile* named(std::string_view name) const noexcept {
        const std::size_t found = names_.get(name);
        return found == 0 ? nullptr : &(*this)[found - 1];
    }

    /// The file that `#include spelling` means in `from`, where the spelling has its quotes or brackets; or null.
    /// For `#include_next`, the search starts after the place where `from` was found.
    SourceFile* resolve(const SourceFile& from, std::string_view spelling, bool next = false) {
        if (next) return search(from, spelling, nullptr, from.found_at);
        const std::string key = join({static_cast<int>(from.place), from.bundle, "\n", from.directory, "\n", spelling});
        if (resolved_.get(key) == 0) {
            const SourceFile* const found = search(from, spelling, nullptr);
            resolved_[key] = found != nullptr ? found->index + 1 : npos;
        }
        return resolved_.get(key) == npos ? nullptr : &(*this)[resolved_.get(key) - 1];
    }

    /// The folders in which resolve() looks.
    std::string search_path(const SourceFile& from, std::string_view spelling) {
        std::string folders;
        search(from, spelling, &folders);
        return folders;
    }

private:
    static std::string absolute(const std::string& path) {
        std::error_code ignored;
        return normal_path(path_text(std::filesystem::absolute(native_path(path.empty() ? "." : path), ignored)));
    }

    void offer(Place place, const SourcePart& part) {
        std::size_t& offered = offered_by_name_[join({static_cast<int>(place), normal_path(part.name)})];
        if (place == Place::embedded && offered != 0 && !equal(offered_[offered - 1]->bytes, part.bytes))
            append(missing_, {"\n  '", part.name, "' is embedded twice, with different contents"});
        offered_.push_back(&part);
        offered = offered_.size();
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
            for (const SourcePart* folder : embedded_dirs_) {
                if (equal(folder->bundle, from.bundle) == own) look_along_path(Place::embedded, folder->name);
            }
        }
        for (const std::string& folder : settings_.include_dirs) look_along_path(Place::disk, folder);
        look_along_path(Place::disk, "");
        return found;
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
        if (const std::size_t known = identities_.get(identity)) return &(*this)[known - 1];
        std::string bytes;
        if (place == Place::disk ? !File(path, false).read(bytes, bytes_ < max_source_bytes ? max_source_bytes : 0)
                                 : offered_by_name_.get(identity) == 0)
            return nullptr;
        SourceFile& file = add(place, normal_path(path),
                               place == Place::disk ? bytes : offered_[offered_by_name_.get(identity) - 1]->bytes);
        if (place == Place::embedded) file.bundle = offered_[offered_by_name_.get(identity) - 1]->bundle;
        file.directory = path.substr(0, path.rfind('/') + 1);
        if (place == Place::disk && file.directory.empty()) file.directory = "./";
        identities_[identity] = files_.size();
        return &file;
    }

    SourceFile& add(Place place, const std::string& name, std::string_view bytes) {
        const Ref<SourceFile> file = new SourceFile;
        file->index = files_.size();
        file->place = place;
        file->name = valid_utf8(name);
        for (char& c : file->name) c = static_cast<unsigned char>(c) < 0x20 ? ' ' : c;
        if (names_.get(file->name) != 0) append(file->name, {" (", file->index, ")"});
        files_.emplace_back(file.get());
        names_[file->name] = files_.size();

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

    const BuildSettings& settings_;
    std::vector<Ref<Counted>> files_;
    std::vector<std::size_t> roots_;
    std::vector<const SourcePart*> offered_;
    std::vector<const SourcePart*> embedded_dirs_;
    NameTable offered_by_name_, identities_, resolved_, names_;
    std::string missing_, title_;
    std::size_t bytes_ = 0;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
