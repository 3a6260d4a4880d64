// Applies hashcat's rule language to words. Each work-item makes one candidate, and has its own word and length.
//
// A step is its function's character, with its operands in the next two bytes. A step that names a position past the
// end, or that would grow the word to LONGEST bytes, leaves the word as it is.

#define LONGEST 256

static uchar lower(uchar c) { return c >= 'A' && c <= 'Z' ? c + 32 : c; }
static uchar upper(uchar c) { return c >= 'a' && c <= 'z' ? c - 32 : c; }
static uchar toggle(uchar c) { return c == lower(c) ? upper(c) : lower(c); }

static void swap(uchar *word, int length, int i, int j) {
    if (min(i, j) >= 0 && max(i, j) < length) {
        uchar first = word[i];
        word[i] = word[j];
        word[j] = first;
    }
}

// Moves the bytes from `at` on up by `count`. The gap keeps the bytes that were there.
static int open_gap(uchar *word, int length, int at, int count) {
    for (int i = length - 1; i >= at; i--)
        word[i + count] = word[i];
    return length + count;
}

static int insert(uchar *word, int length, int at, uchar c, int count) {
    if (at > length || length + count >= LONGEST)
        return length;
    length = open_gap(word, length, at, count);
    for (int i = 0; i < count; i++)
        word[at + i] = c;
    return length;
}

static int omit(uchar *word, int length, int at, int count) {
    if (at < 0 || at + count > length)
        return length;
    for (int i = at; i + count < length; i++)
        word[i] = word[i + count];
    return length - count;
}

// Repeats the last `period` bytes until the word has grown by `count`.
static int extend(uchar *word, int length, int period, int count) {
    if (period > length || length + count >= LONGEST)
        return length;
    for (int i = length; i < length + count; i++)
        word[i] = word[i - period];
    return length + count;
}

// The new value of the byte `c` at position `i`, for the functions that look at one byte and the one before it.
static uchar map_byte(uchar function, uchar x, uchar y, int i, uchar c, uchar before) {
    switch (function) {
    case 'l': return lower(c);
    case 'u': return upper(c);
    case 't': return toggle(c);
    case 'c': return i == 0 ? upper(c) : lower(c);
    case 'C': return i == 0 ? lower(c) : upper(c);
    case 'E': return i == 0 || before == ' ' ? upper(c) : lower(c);
    case 'e': return i == 0 || before == x ? upper(c) : lower(c);
    default: return c == x ? y : c;
    }
}

// Applies one step, and returns the new length.
static int apply(uint step, uchar *word, int length) {
    uchar function = step, x = step >> 8, y = step >> 16;
    bool inside = x < length, can_double = 2 * length < LONGEST;
    switch (function) {
    case 'l': case 'u': case 't': case 'c': case 'C': case 'E': case 'e': case 's':
        for (int i = 0, before = 0; i < length; i++) {
            uchar c = word[i];
            word[i] = map_byte(function, x, y, i, c, before);
            before = c;
        }
        break;
    case '3':
        for (int i = 0, seen = 0; i + 1 < length; i++) {
            if (word[i] == y && seen++ == x) {
                word[i + 1] = toggle(word[i + 1]);
                break;
            }
        }
        break;

    case 'T': if (inside) word[x] = toggle(word[x]); break;
    case 'o': if (inside) word[x] = y; break;
    case 'L': if (inside) word[x] <<= 1; break;
    case 'R': if (inside) word[x] >>= 1; break;
    case '+': if (inside) word[x]++; break;
    case '-': if (inside) word[x]--; break;
    case '.': if (x + 1 < length) word[x] = word[x + 1]; break;
    case ',': if (inside && x > 0) word[x] = word[x - 1]; break;

    case 'k': swap(word, length, 0, 1); break;
    case 'K': swap(word, length, length - 2, length - 1); break;
    case '*': swap(word, length, x, y); break;
    case 'r': for (int i = 0; i < length / 2; i++) swap(word, length, i, length - 1 - i); break;
    case '{': for (int i = 1; i < length; i++) swap(word, length, i - 1, i); break;
    case '}': for (int i = 1; i < length; i++) swap(word, length, 0, i); break;

    case '$': return insert(word, length, length, x, 1);
    case '^': return insert(word, length, 0, x, 1);
    case 'i': return insert(word, length, x, y, 1);
    case 'z': return length > 0 ? insert(word, length, 0, word[0], x) : 0;
    case 'y': return x <= length && length + x < LONGEST ? open_gap(word, length, 0, x) : length;
    case 'Z': return extend(word, length, 1, x);
    case 'Y': return extend(word, length, x, x);
    case 'd': return extend(word, length, length, length);
    case 'p': return extend(word, length, length, length * x);
    case 'f':
        for (int i = 0; can_double && i < length; i++)
            word[2 * length - 1 - i] = word[i];
        return can_double ? 2 * length : length;
    case 'q':
        for (int i = length - 1; can_double && i >= 0; i--)
            word[2 * i] = word[2 * i + 1] = word[i];
        return can_double ? 2 * length : length;

    case '[': return omit(word, length, 0, 1);
    case ']': return omit(word, length, length - 1, 1);
    case 'D': return omit(word, length, x, 1);
    case 'O': return omit(word, length, x, y);
    case '\'': return min(length, (int)x);
    case 'x': return inside && x + y <= length ? omit(word, x + y, 0, x) : length;
    case '@': {
        int kept = 0;
        for (int i = 0; i < length; i++) {
            if (word[i] != x)
                word[kept++] = word[i];
        }
        return kept;
    }
    }
    return length;
}

// Word `w` is the text from `word_starts[w]` to the next start, and a rule's steps are found likewise. The candidate of
// word `w` and rule `r` has the index `w * rule_count + r`, and LONGEST bytes of `candidates`.
kernel void mangle(global const uchar *text, global const uint *word_starts, uint word_count,
                   global const uint *steps, global const uint *rule_starts, uint rule_count,
                   global uchar *candidates, global ushort *lengths) {
    // Neighbouring work-items share a rule, so they mostly take the same path.
    uint id = get_global_id(0), w = id % word_count, r = id / word_count;
    if (r >= rule_count)
        return;

    uchar word[LONGEST];
    int length = word_starts[w + 1] - word_starts[w];
    for (int i = 0; i < length; i++)
        word[i] = text[word_starts[w] + i];
    for (uint at = rule_starts[r]; at < rule_starts[r + 1]; at++)
        length = apply(steps[at], word, length);

    uint index = w * rule_count + r;
    lengths[index] = length;
    for (int i = 0; i < length; i++)
        candidates[index * LONGEST + i] = word[i];
}
