#pragma once

// The host's side of the graph search: a graph to search, and the result to expect.

#include <cstdio>
#include <queue>
#include <random>
#include <vector>

/// A directed graph. The edges of vertex v lead to `targets`, from `first_edge[v]` up to `first_edge[v + 1]`.
struct Graph {
    std::vector<unsigned> first_edge{0}, targets;
};

/// Each vertex has one to four edges to anywhere, so a few vertices cannot be reached.
inline Graph random_graph(unsigned vertices) {
    std::mt19937 random(1);
    Graph graph;
    for (unsigned vertex = 0; vertex < vertices; ++vertex) {
        for (auto edges = 1 + random() % 4; edges > 0; --edges)
            graph.targets.push_back(static_cast<unsigned>(random() % vertices));
        graph.first_edge.push_back(static_cast<unsigned>(graph.targets.size()));
    }
    return graph;
}

/// Whether `result` holds each vertex's distance from vertex 0, and -1 where there is no path.
inline bool matches_host(const std::vector<int>& result, const Graph& graph) {
    std::vector<int> distance(graph.first_edge.size() - 1, -1);
    distance[0] = 0;
    std::size_t reached = 0;
    for (std::queue<unsigned> open({0}); !open.empty(); open.pop(), ++reached) {
        const unsigned vertex = open.front();
        for (unsigned edge = graph.first_edge[vertex]; edge < graph.first_edge[vertex + 1]; ++edge) {
            const unsigned target = graph.targets[edge];
            if (distance[target] >= 0) continue;
            distance[target] = distance[vertex] + 1;
            open.push(target);
        }
    }
    std::printf("%zu of %zu vertices can be reached; the distances %s the host's\n", reached, distance.size(),
                result == distance ? "match" : "differ from");
    return result == distance;
}
