typedef int cell;
typedef int amount;
kernel void scale(global cell* data, amount factor) {}
