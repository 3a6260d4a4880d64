int undefined();
int odd(int n);
int even(int n) { return n == 0 ? 1 : odd(n - 1); } // error: `odd` is recursive
int odd(int n) { return n == 0 ? 0 : even(n - 1); }
[shader("compute")] [numthreads(1, 1, 1)] void main() {
  int own = even(3);
  undefined(); // error: `undefined` is called but never defined
  InterlockedAdd(own, 1); // error: needs a `groupshared` variable
  discard; // error: not possible in a shader of the Compute stage
  RayTMin(); // error: not possible in a shader of the Compute stage
}
