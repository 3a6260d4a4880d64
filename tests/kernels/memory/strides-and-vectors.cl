// Reversed, strided and vector accesses each reach their own elements.
// global: 11
// arg: data=0,1,4,9,16,25,36,49,64,81,100,121,144,169,196,225,256,289,324,361,400,441,484,529,576,625,676,729,784,841,900,961,1024,1089,1156,1225,1296,1369,1444,1521,1600,1681,1764,1849
// expect: 1849 1 9 1764 16 33 1681 49 57 1600 100 81 1521 169 105 1444 256 129 1369 361 153 1296 484 177 1225 625 201
// expect: 1156 784 225 1089 961 249
kernel void test(global int *result, global const int *data) {
    int id = get_global_id(0);
    int4 four = vload4(id, data);
    vstore3((int3)(data[43 - id], data[3 * id + 1], four.w - four.x), id, result);
}
