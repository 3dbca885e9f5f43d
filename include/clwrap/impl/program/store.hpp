#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/base/environment.hpp"
#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/base/list.hpp"

#ifndef _WIN32
#include <sys/stat.h>
#include <unistd.h>
#endif

CLWRAP_IMPL_BEGIN
namespace detail {

/// Appends fields to a stored record, each as its length in decimal, a colon, its bytes and a newline.
inline void put_fields(std::string& record, Pieces fields) {
    for (const Piece& field : fields) {
        const std::string bytes = join({field});
        append(record, {bytes.size(), ":", bytes, "\n"});
    }
}

/// Reads what put_fields() wrote. After a malformed field all are empty or 0.
class FieldReader {
public:
    explicit FieldReader(std::string_view record) noexcept : rest_(record) {}

    std::string_view text() noexcept {
        std::size_t size = 0;
        intact_ = intact_ && parse_number(take_until(rest_, ':'), size) && size < rest_.size() && rest_[size] == '\n';
        if (!intact_) return {};
        const std::string_view field = rest_.substr(0, size);
        rest_.remove_prefix(size + 1);
        return field;
    }
    /// For a value that need not fit the host's size_t, such as a time in nanoseconds.
    std::uint64_t wide_number(std::uint64_t most = UINT64_MAX) noexcept {
        std::uint64_t value = 0;
        intact_ = parse_number(text(), value) && value <= most;
        return intact_ ? value : 0;
    }
    std::size_t number(std::size_t most) noexcept { return static_cast<std::size_t>(wide_number(most)); }
    /// The length of a list, which cannot exceed the bytes that are left.
    std::size_t count() noexcept { return number(rest_.size()); }
    bool ended_well() const noexcept { return intact_ && rest_.empty(); }

private:
    std::string_view rest_;
    bool intact_ = true;
};

inline std::string default_store_directory() {
#ifdef _WIN32
    return environment("LOCALAPPDATA");
#else
    if (!environment("XDG_CACHE_HOME").empty()) return environment("XDG_CACHE_HOME");
    return environment("HOME").empty() ? "" : join({environment("HOME"), "/.cache"});
#endif
}

/// Records of one kind on disk, a file each, in a folder that only this user can enter. Nothing here fails loudly:
/// what cannot be read is absent, and what cannot be written is dropped.
///
/// A file holds four fields: "clwrap KIND VERSION", the whole key, the payload, and the checksum of the payload.
class Store {
public:
    /// `parent` is empty for the user's cache folder.
    Store(const std::string& parent, const char* kind, int version)
        : header_(join({"clwrap ", kind, " ", version})), suffix_(join({".", kind})) {
        const std::string base = parent.empty() ? default_store_directory() : parent;
        std::error_code ignored;
        if (!base.empty()) std::filesystem::create_directories(native_path(base), ignored);
#ifdef _WIN32
        folder_ = join({base, "/clwrap"});
        if (!base.empty()) std::filesystem::create_directory(native_path(folder_), ignored);
        usable_ = !base.empty() && std::filesystem::is_directory(native_path(folder_), ignored);
#else
        // A binary is code that will run, so nobody else may be able to plant one.
        folder_ = join({base, "/clwrap-", geteuid()});
        if (!base.empty()) mkdir(folder_.c_str(), S_IRWXU);
        struct stat status {};
        usable_ = !base.empty() && lstat(folder_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                  status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
#endif
    }

    /// False if the folder cannot be made, or others can write to it.
    bool usable() const noexcept { return usable_; }
    const std::string& folder() const noexcept { return folder_; }
    std::string path_of(std::string_view key) const {
        return join({folder_, "/", hexadecimal(checksum(join({header_, key})), 16), suffix_});
    }

    bool load(std::string_view key, std::string& payload) const {
        const std::string path = path_of(key);
        std::error_code error;
        std::string record;
        if (!usable_ || !std::filesystem::is_regular_file(native_path(path), error) ||
            !File(path, false).read(record, std::size_t{1} << 31))
            return false;
        FieldReader fields(record);
        if (fields.text() != header_ || fields.text() != key) return false;
        payload = fields.text();
        // PoCL crashes on a truncated binary and runs a damaged one, so nothing reaches the driver unchecked.
        if (fields.text() != hexadecimal(checksum(payload), 16) || !fields.ended_well()) return false;
        std::filesystem::last_write_time(native_path(path), std::filesystem::file_time_type::clock::now(), error);
        return true;
    }

    /// Writes under another name and renames, so that a reader sees a whole record or none. Then removes the least
    /// recently used records of this kind, until all fit in `limit` bytes.
    bool save(std::string_view key, std::string_view payload, std::uint64_t limit) const {
        std::string record;
        put_fields(record, {header_, key, payload, hexadecimal(checksum(payload), 16)});
        if (!usable_ || record.size() > limit) return false;
        const std::string path = path_of(key);
        // The address of a local variable tells the threads of one process apart, and the time tells processes apart.
        const std::string unfinished = join({path, ".", host_time(), "-", reinterpret_cast<std::uintptr_t>(&record)});
        std::error_code error;
        const bool written = File(unfinished, true).write(record);
        if (written) std::filesystem::rename(native_path(unfinished), native_path(path), error);
        const bool saved = written && !error;
        if (!saved) std::filesystem::remove(native_path(unfinished), error);
        if (limit != UINT64_MAX) trim(limit);
        return saved;
    }

private:
    /// The unfinished files of writers that were killed count too, and so are removed in their turn.
    void trim(std::uint64_t limit) const {
        struct Entry {
            std::string path;
            std::filesystem::file_time_type used;
            std::uint64_t bytes;
        };
        List<Entry> entries;
        std::uint64_t total = 0;
        std::error_code error;
        for (std::filesystem::directory_iterator at(native_path(folder_), error), end; !error && at != end;
             at.increment(error)) {
            std::error_code gone;
            Entry entry{path_text(at->path()), std::filesystem::last_write_time(at->path(), gone),
                        std::filesystem::file_size(at->path(), gone)};
            if (gone || entry.path.find(suffix_, folder_.size()) == npos) continue;
            total += entry.bytes;
            entries.push_back(std::move(entry));
        }
        while (total > limit) {
            Entry* oldest = &entries.back();
            for (Entry& entry : entries) oldest = entry.used < oldest->used ? &entry : oldest;
            std::filesystem::remove(native_path(oldest->path), error);
            total -= oldest->bytes;
            *oldest = entries.back();
            entries.pop_back();
        }
    }

    std::string header_, suffix_, folder_;
    bool usable_ = false;
};

}  // namespace detail
CLWRAP_IMPL_END
