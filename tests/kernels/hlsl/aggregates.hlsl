// Initialiser lists and casts pour components in order, and an argument is a copy even when it is also the object.
// groups: 1
// expect: 1 2 3 4 5  7 7  2 1  3  1 10  19 0  6
RWStructuredBuffer<int> result;
struct Inner { int2 pair; float third; };
struct Outer { Inner inner; uint rest[2]; };
struct Cell {
  int a, b;
  int bump(Cell before) { a = 10; return before.a; }
};
static const int squares[20] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19};
static int unset[12];
Cell swapped(Cell cell) { Cell other = {cell.b, cell.a}; return other; }
void triple(inout int values[3]) { for (int i = 0; i < 3; i++) values[i] *= 3; }
[numthreads(1, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  Outer outer = {1 + id, float3(2, 3, 4), 5};
  int flat[5] = (int[5])outer;
  for (int i = 0; i < 5; i++) result[i] = flat[i];
  outer = (Outer)(7 + id);
  result[5] = outer.inner.third; result[6] = outer.rest[1];
  Cell cell = {1, 2};
  cell = swapped(cell);
  result[7] = cell.a; result[8] = cell.b;
  int inferred[] = {int2(1, 2), 3};
  result[9] = inferred.Length;
  cell.a = 1;
  result[10] = cell.bump(cell); result[11] = cell.a;
  result[12] = squares[19 - id]; result[13] = unset[11 - id];
  triple(inferred);
  result[14] = inferred[1];
}
