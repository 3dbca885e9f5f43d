#pragma once

/// How often this thread has called `operator new`, which allocation_count.cpp replaces.
long allocation_count() noexcept;
