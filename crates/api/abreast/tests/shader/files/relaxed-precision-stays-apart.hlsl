// -spirv -T cs_6_0: what has full precision in the source keeps it, though it is converted to `min16float` or equals a relaxed value. Only the load is relaxed.
// count: 1 OpDecorate * RelaxedPrecision
// has: OpMemberDecorate %Item 0 RelaxedPrecision
struct Item { min16float small; float large, other; };
RWStructuredBuffer<Item> items;
[numthreads(1,1,1)] void main() {
  Item item = items[0];
  items[1].small = select(true, (min16float)(item.large - item.other), item.small);
  items[2].small = item.small * item.small;
  items[2].large = (float)item.small * (float)item.small;
}
