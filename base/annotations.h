/* Tells ThreadSanitizer of the ordering that liburcu provides, which it cannot see. */
#pragma once

#if defined(__SANITIZE_THREAD__)
#define UNDER_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define UNDER_THREAD_SANITIZER
#endif
#endif

#ifdef UNDER_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#define annotate_release(address) __tsan_release(address)
#define annotate_acquire(address) __tsan_acquire(address)
#else
#define annotate_release(address) ((void)(address))
#define annotate_acquire(address) ((void)(address))
#endif
