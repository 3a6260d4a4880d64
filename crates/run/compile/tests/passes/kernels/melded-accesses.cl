// Lanes that disagree read the element once and write it once; only the arm that divides is left for them.
// flat: 1 agrees; 2 switch; 7 read(private; 6 write(private, 4) 0x1000000000:i64, %
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint stack[4] = {p[0], p[1], p[2], p[3]}, top = 0;
    #pragma nounroll
    for (int n = 0; n < 60; n++) {
        switch ((p[n] + n) % 7) {
        case 0: top = (top + 1) & 3; break;
        case 1: stack[top] *= 31; break;
        case 2: stack[top] += n; break;
        case 3: stack[top] = ~stack[top]; break;
        case 4: stack[top] = 1000000 / (stack[top] | 1); break;
        case 5: stack[top] = n; break;
        default: top = stack[top] & 3;
        }
    }
    p[0] = stack[top];
}
