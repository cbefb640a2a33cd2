#include "sweep/scatter_add.cuh"

namespace bench::sweep {

template job make_scatter_add<uint8_t>(dataset&, const point&, index_view);
template job make_scatter_add<float>(dataset&, const point&, index_view);
template job make_scatter_add<double>(dataset&, const point&, index_view);

}  // namespace bench::sweep
