#line 4294967295
last
#line 4
earlier
#line 4294967295
#pragma last
#line 3
earlier

