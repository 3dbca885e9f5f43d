#pragma once

#include "fixture.hpp"

/// A cache folder that holds a copy of what a release wrote on the test driver, and nothing else.
struct StoredFolder : TemporaryFolder {
    /// `original` is a folder within tests/.
    explicit StoredFolder(const fs::path& original) {
        // A first build makes the private folder, whose name and permissions are the library's business.
        kernel_from(scale_code, BuildOptions().cache(path()), Context());
        const fs::path entry = files(".binary").at(0);
        fs::remove(entry);
        fs::copy(fs::path(CLWRAP_SOURCE_DIR) / "tests" / original, entry.parent_path());
    }
};
