// A breadth-first search that launches until nothing changes:  bfs [VERTICES]
#include <clwrap/clwrap.hpp>

#include "bfs_graph.hpp"
#include "command_line.hpp"
#include "kernels.hpp"

int main(int argc, char** argv) try {
    const unsigned vertices = number_argument(argc, argv, 1, 1'000'000, 100'000'000);
    const Graph graph = random_graph(vertices);

    const clwrap::Context context;
    const clwrap::Kernel expand = clwrap::Program(context, kernels()).kernel();
    const clwrap::Buffer first_edge(context, graph.first_edge), targets(context, graph.targets);
    const clwrap::Buffer<int> distance(context, vertices, -1);
    distance.set(0, 0);

    int level = 0;
    for (int changed = 1; changed != 0; ++level) {
        changed = 0;
        expand(vertices, first_edge, targets, distance, level, clwrap::inout(changed));
    }
    std::printf("%d levels; the last vertex is at distance %d\n", level, distance.get(vertices - 1));
    return matches_host(distance.to_vector(), graph) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bfs: %s\n", error.what());
    return 1;
}
