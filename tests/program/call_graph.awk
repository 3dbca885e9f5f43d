# Reads unoptimised LLVM assembly, and prints for each kernel what it can really reach, in the form of judge_kernels.cpp.
/^define / {
    match($0, /@[A-Za-z0-9_.$]+/)
    current = substr($0, RSTART + 1, RLENGTH - 1)
    if ($0 ~ /spir_kernel/) kernels[++count] = current
}
current != "" {
    if ($0 ~ /addrspace\(3\)/) calls[current] = calls[current] " local_memory"
    if ($0 ~ /(load|store) volatile/) calls[current] = calls[current] " volatile_access"
    if ($0 ~ / call / && match($0, /@[A-Za-z0-9_.$]+\(/)) calls[current] = calls[current] " " substr($0, RSTART + 1, RLENGTH - 2)
}
/^}/ { current = "" }

function visit(name,    callees, i, total) {
    if (name in seen) return
    seen[name] = 1
    if (name in calls) {
        total = split(calls[name], callees, " ")
        for (i = 1; i <= total; i++) visit(callees[i])
    } else {
        if (name ~ /get_local_|_group|barrier|local_memory/) groups = 1
        if (name ~ /get_global_(size|offset|linear)|get_group_id|get_num_groups/) range = 1
        if (name ~ /atom(ic)?_|volatile_access/) atomics = 1
        if (name == "printf") prints = 1
    }
}

END {
    for (k = 1; k <= count; k++) {
        split("", seen)
        groups = range = atomics = prints = 0
        if (kernels[k] in calls) visit(kernels[k])
        print kernels[k], groups, range, atomics, prints
    }
}
