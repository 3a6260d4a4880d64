#define IN_HEADER "ья"
