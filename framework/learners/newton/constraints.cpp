#include "learners/newton/constraints.hpp"

#include "learners/newton/pieces.hpp"

namespace ssvm {

void Constraints::multiply(const Vector& w, Vector& margins) const {
  margins.resize(offsets.size());
  Pieces(*this, *normals).for_each_run([&](std::size_t /*piece*/, std::size_t first, std::size_t last) {
    normals->multiply(w, first, last, margins.data() + normals->starts[first]);
  });
}

}  // namespace ssvm
