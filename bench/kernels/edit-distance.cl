// The edit distance from each word to one query, with a row of the table in private memory.
// global: 16384
// arg: words uchar[16384*24] random 97 103
// arg: lengths int[16384] random 8 25
// arg: query uchar[20] random 97 103
// out: distances int[16384] zeros
// arg: n int 20
kernel void compare(global const uchar *words, global const int *lengths, constant uchar *query,
                    global int *distances, int n) {
    size_t id = get_global_id(0);
    int row[33];
    for (int j = 0; j <= n; j++)
        row[j] = j;
    for (int i = 0; i < lengths[id]; i++) {
        uchar letter = words[id * 24 + i];
        int diagonal = row[0]++;
        for (int j = 1; j <= n; j++) {
            int replaced = diagonal + (letter != query[j - 1]);
            diagonal = row[j];
            row[j] = min(replaced, min(row[j], row[j - 1]) + 1);
        }
    }
    distances[id] = row[n];
}
