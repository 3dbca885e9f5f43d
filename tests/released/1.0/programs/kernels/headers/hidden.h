#define HIDDEN 300
