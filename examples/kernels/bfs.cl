// Gives the unvisited neighbours of the vertices at distance `level` the next distance. The edges of vertex v are
// those from first_edge[v] up to first_edge[v + 1]. Work-items that write to one place all write the same value.
kernel void expand(global const uint* first_edge, global const uint* targets, global int* distance, int level,
                   global int* changed) {
    size_t vertex = get_global_id(0);
    if (distance[vertex] != level) return;
    for (uint edge = first_edge[vertex]; edge < first_edge[vertex + 1]; ++edge) {
        if (distance[targets[edge]] < 0) {
            distance[targets[edge]] = level + 1;
            *changed = 1;
        }
    }
}
