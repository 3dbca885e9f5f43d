#pragma once

/// How often this thread has called `operator new`, which allocation_count.cpp replaces.
long allocation_count() noexcept;

/// Has the allocation with that number fail, counted from 1 among those that this thread makes from now on outside the
/// test driver; 0 for none. Returns how many were left of the last number, which is 0 if its allocation has failed.
long fail_allocation(long number) noexcept;
