/* The process-wide list of thread stacks. Each thread adds its own when it first attaches, and removes it
 * when it exits. */
#include "runtime/thread_stacks.h"

#include <pthread.h>
#include <unistd.h>

#include "base/basics.h"
#include "base/list.h"
#include "base/threads.h"

typedef struct {
    list_node link;
    stack_bounds bounds;
    uint64_t listed_in; /* the generation of the list that it is on, or 0 */
    bool needs_no_entry;
} thread_stack;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all but `own` */
static list_node stacks = {&stacks, &stacks};
static pthread_key_t key; /* its destructor takes a thread off the list */
/* Rises when the last heap is destroyed. It is also read without the lock while a heap exists. */
static uint64_t list_generation = 1;
static _Thread_local thread_stack own;

static void unlist_at_exit(void *unused) {
    (void)unused;
    pthread_mutex_lock(&lock);
    if (own.listed_in == list_generation) list_remove(&own.link);
    own.needs_no_entry = true;
    pthread_mutex_unlock(&lock);
}

bool thread_stacks_open(void) {
    return pthread_key_create(&key, unlist_at_exit) == 0;
}

void thread_stacks_close(void) {
    pthread_mutex_lock(&lock);
    pthread_key_delete(key);
    list_init(&stacks);
    list_generation++;
    pthread_mutex_unlock(&lock);
}

void thread_stacks_note_own(void) {
    if (own.listed_in == list_generation || own.needs_no_entry) return;
    own.needs_no_entry = thread_id() == (uint32_t)getpid() && !own.bounds.high;
    if (own.needs_no_entry) return;
    own.bounds = thread_stack_bounds();
    if (pthread_setspecific(key, &own) != 0) return;
    pthread_mutex_lock(&lock);
    list_append(&stacks, &own.link);
    own.listed_in = list_generation;
    pthread_mutex_unlock(&lock);
}

void thread_stacks_before_fork(void) {
    pthread_mutex_lock(&lock);
}

bool thread_stacks_have_lost(const void *address) {
    LIST_EACH(link, &stacks) {
        const thread_stack *other_stack = CONTAINER_OF(link, thread_stack, link);
        if (other_stack != &own && stack_holds(other_stack->bounds, address)) return true;
    }
    return false;
}

void thread_stacks_after_fork(bool in_child) {
    if (in_child) {
        list_init(&stacks);
        if (own.listed_in == list_generation) list_append(&stacks, &own.link);
    }
    pthread_mutex_unlock(&lock);
}
