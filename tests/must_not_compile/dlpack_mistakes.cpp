// Misuse of DLPack. CMakeLists.txt reads the #ifdef lines.
#include <fancy/dlpack.hpp>

namespace fx = fancy;

void mistakes(const DLTensor& tensor, DLManagedTensorVersioned*& out, DLManagedTensor*& legacy) {
  const auto x = fx::from_dlpack<const float, 1, fx::host>(tensor);
  out = fx::to_dlpack(x);
  legacy = nullptr;
#ifdef DLPACK_OF_AN_EXPRESSION  // fancy: to_dlpack takes a view or an array
  out = fx::to_dlpack(x + 1);
#endif
#ifdef READ_ONLY_LEGACY_DLPACK  // fancy: a DLManagedTensor cannot say that it is read-only
  legacy = fx::to_dlpack<DLManagedTensor>(x);
#endif
#ifdef ELEMENT_UNKNOWN_TO_DLPACK  // fancy: DLPack has no code for this element type
  fx::from_dlpack<long double, 1, fx::host>(tensor);
#endif
#ifdef DEVICE_DLPACK_WITHOUT_NVCC  // fancy: DLPack's device tensors need a file compiled by nvcc
  fx::from_dlpack<float, 1, fx::device>(tensor);
#endif
}
