/* A circular, intrusive, doubly linked list. The caller locks. */
#pragma once

#include <stdbool.h>

typedef struct list_node {
    struct list_node *next, *previous;
} list_node;

/* The body may remove the current node. */
#define LIST_EACH(node, list)                                                                                \
    for (list_node *node = (list)->next, *node##_next; node##_next = node->next, node != (list);             \
         node = node##_next)

static inline void list_init(list_node *list) {
    list->next = list->previous = list;
}

static inline bool list_is_empty(const list_node *list) {
    return list->next == list;
}

static inline void list_append(list_node *list, list_node *node) {
    *node = (list_node){list, list->previous};
    list->previous->next = node;
    list->previous = node;
}

static inline void list_remove(list_node *node) {
    node->previous->next = node->next;
    node->next->previous = node->previous;
}

static inline void list_move_all(list_node *to, list_node *from) {
    if (list_is_empty(from)) return;
    from->next->previous = to->previous;
    to->previous->next = from->next;
    from->previous->next = to;
    to->previous = from->previous;
    list_init(from);
}
