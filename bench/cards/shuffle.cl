// Shuffles a deck and counts the cards that stay.
// global: 524288
// out: results uint[524288] zeros
kernel void deal(global uint *results) {
    uint id = get_global_id(0), seed = id * 2654435761u + 1, deck[52], same = 0;
    for (int i = 0; i < 52; i++) deck[i] = i;
    for (int round = 0; round < 3; round++)
        for (int i = 51; i > 0; i--) {
            seed = seed * 1664525 + 1013904223;
            uint j = mul_hi(seed, (uint)i + 1), t = deck[i];
            deck[i] = deck[j]; deck[j] = t;
        }
    for (int i = 0; i < 52; i++) same += deck[i] == i;
    results[id] = same;
}
