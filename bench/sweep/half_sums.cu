#include <cuda_bf16.h>

#include "sweep/scatter_add.cuh"

namespace bench::sweep {

template job make_scatter_add<__half>(dataset&, const point&, index_view);
template job make_scatter_add<__nv_bfloat16>(dataset&, const point&, index_view);

}  // namespace bench::sweep
