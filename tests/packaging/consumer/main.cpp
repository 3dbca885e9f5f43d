bool triples();

int main() { return triples() ? 0 : 1; }
