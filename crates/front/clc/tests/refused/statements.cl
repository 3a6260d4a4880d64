int value(int x) {
    break; // error: outside any loop
    case 1: x++; // error: outside any `switch`
    switch (x) {
    case 1: continue; // error: outside any loop
    case 2 - 1: break; // error: already has this case
    case x: break; // error: constant integer
    default: break;
    default: break; // error: already has this case
    }
    switch (1.0f) {} // error: needs an integer
    x = 1 // error: expected `;`
    x = 2;
    for (int i = 0; i < ; i++) { x++; } // error: expected an expression
    if (x +) x = 1; else x = 2; // error: expected an expression
    if (x) int y; // error: cannot stand here alone
here:
here: // error: `here` is defined twice
    x++;
    x = ({ goto here; 1; }); // error: `goto` cannot leave it
    __asm__("nop"); // error: inline assembly
    return; // error: must return a value
}

void nothing(void) {
    return 1; // error: cannot return a value
}

void lost(void) {
    goto nowhere; // error: no label `nowhere`
}

void open(void) { // error: never closed
    if (1) {}
