enum Side { Left, Right };
int none() {} // error: `none` can end without returning a value
int one_arm(bool b) { if (b) return 1; } // error: can end without
int both_arms(bool b) { if (b) return 1; else return 2; }
int sure() { if (true) return 1; }
int endless(int n) { while (true) if (n++ > 3) return n; }
int broken(int n) { for (;;) if (n++ > 3) break; } // error: can end without
int counted(int n) { for (int i = 0; i < n; i++) return i; } // error: can end without
int once() { do return 1; while (false); }
int skipped(bool b) { do { if (b) continue; return 1; } while (false); } // error: can end without
int covered(int n) { switch (n) { case 0: default: return 1; } }
int uncovered(int n) { switch (n) { case 0: return 1; } } // error: can end without
int sides(Side side) { switch (side) { case Left: return 1; case Right: return 2; } }
template <typename T> T only_its_type() {}
static const uint size = sizeof(only_its_type<int>());
