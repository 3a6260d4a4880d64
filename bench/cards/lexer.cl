// Counts the tokens of each line with a state machine, whose arms only compute.
// global: 32768
// arg: text uchar[32768*128] random 32 127
// out: counts uint[32768] zeros
kernel void lex(global const uchar *text, global uint *counts) {
    enum { START, NUMBER, WORD, STRING, ESCAPE, SLASH, COMMENT, FRACTION } state = START;
    uint id = get_global_id(0), words = 0, numbers = 0, value = 0, strings = 0;
    for (int i = 0; i < 128; i++) {
        uchar c = text[i * 32768 + id];
        bool digit = c >= '0' && c <= '9', letter = (c | 32) >= 'a' && (c | 32) <= 'z';
        switch (state) {
        case START:
            value = c - '0';
            state = digit ? NUMBER : letter ? WORD : c == '"' ? STRING : c == '/' ? SLASH : START;
            break;
        case NUMBER:
            if (digit) value = value * 10 + c - '0';
            else if (c == '.') state = FRACTION;
            else numbers += value, state = START;
            break;
        case WORD: if (!letter && !digit) words++, state = START; break;
        case STRING:
            if (c == '\\') state = ESCAPE;
            else if (c == '"' || c == ' ') strings++, state = START;
            break;
        case ESCAPE: state = STRING; break;
        case SLASH: state = c == '*' ? COMMENT : START; break;
        case COMMENT: if (c == '/') state = START; break;
        case FRACTION: if (!digit) numbers++, state = START; break;
        }
    }
    counts[id] = words + (numbers << 8) + (strings << 16);
}
