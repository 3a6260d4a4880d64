// Cases fall through, `continue` runs a loop's step or test, and a case may use what an earlier one declares.
// groups: 1
// expect: 111 110 100 1007 7 7  9 4
RWStructuredBuffer<int> result;
int classify(uint n) {
  int sum = 0;
  switch (n) {
    case 0: sum += 1;
    case 1: sum += 10;
    case 2: int extra; sum += 100; break;
    case 3: sum += 1000;
    default: extra = 7; return sum + extra;
  }
  return sum;
}
[numthreads(6, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  result[id] = classify(id);
  if (id != 0) return;
  int odd = 0, turns = 0;
  for (int i = 0; i < 6; i++) { switch (i % 2) { case 0: continue; } odd += i; }
  do { if (++turns < 100) continue; turns = 1000; } while (turns < 4);
  result[6] = odd; result[7] = turns;
}
