// Taking a ticket orders nothing that comes after it.
// options: --check
// global: 16
// local: 4
// arg: result=zeros:8
// arg: tickets=0
// fault: has a data race
kernel void test(global int *result, global int *tickets) {
    int ticket = atomic_inc(tickets);
    result[ticket / 2] = ticket;
}
