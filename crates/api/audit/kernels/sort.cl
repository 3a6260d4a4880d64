// Sorts a batch's candidates by their lengths, in two steps. Between them, the host turns counts into places.

kernel void tally(global const ushort *lengths, uint count, global uint *counts) {
    uint candidate = get_global_id(0);
    if (candidate < count)
        atomic_inc(&counts[lengths[candidate]]);
}

// Lists each candidate by its index plus one, so that a zero is a place that stays empty.
kernel void arrange(global const ushort *lengths, uint count, global uint *places, global uint *order) {
    uint candidate = get_global_id(0);
    if (candidate < count)
        order[atomic_inc(&places[lengths[candidate]])] = candidate + 1;
}
