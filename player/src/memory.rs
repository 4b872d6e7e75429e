//! Hands freed memory back to the system. Left alone, glibc keeps what the largest photo once needed.

/// Sets the allocator up. Call it before any thread starts.
pub fn tune() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the allocator has no safe interface")]
    // SAFETY: these only set limits, and no other thread is running.
    unsafe {
        // Bitmaps get mappings of their own, which end with them. A fixed threshold also stops glibc from raising it.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        // The compositor's working rows are freed after every frame, and would be faulted in again for the next.
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Returns the gaps that a piece of heavy work has left in the heap.
pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the allocator has no safe interface")]
    // SAFETY: it touches only free memory, under the allocator's own lock.
    unsafe {
        libc::malloc_trim(0);
    }
}
