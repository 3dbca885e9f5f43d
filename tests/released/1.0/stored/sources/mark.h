// café
#define MARK 1
