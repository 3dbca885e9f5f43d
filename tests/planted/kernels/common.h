#pragma once

#ifndef PRECISION
#define PRECISION 32
#endif
#if PRECISION == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif

#ifdef __CUDACC__
#define get_global_id(d) (blockIdx.x * blockDim.x + threadIdx.x)
#define get_group_id(d) blockIdx.x
#else
#define __device__
#define __global__ kernel
#define __shared__ local
#endif

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define OVERLOAD __attribute__((overloadable))
#define GROUP_OF(x, y) __attribute__((reqd_work_group_size(x, y, 1)))
#define INPUT(T) const global T* restrict
#define OUTPUT(T) global T* restrict
