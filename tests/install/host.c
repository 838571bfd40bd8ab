/* A small program that embeds rgc, as C or as C++. It succeeds if an object survives a collection. */
#include <rgc/rgc.h>
#include <stdio.h>

int main(void) {
    rgc_heap *heap = rgc_heap_create("heap=16m");
    rgc_thread *t = heap ? rgc_attach(heap) : NULL;
    rgc_bytes *kept = t ? rgc_new_bytes(t, 1) : NULL;
    if (!kept) {
        puts(rgc_last_error());
        return 1;
    }
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &kept);
    kept->data[0] = 42;
    rgc_collect(t, RGC_FULL);
    bool survived = kept->data[0] == 42 && rgc_heap_stats(heap).full_pauses == 1;
    rgc_frame_leave(t, frame);
    rgc_detach(t);
    rgc_heap_destroy(heap);
    return survived ? 0 : 1;
}
