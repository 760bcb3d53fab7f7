#include "learners/newton/constraints.hpp"

#include "learners/newton/pieces.hpp"

namespace ssvm {

void Constraints::multiply(const Vector& w, Vector& margins) const {
  margins.resize(offsets.size());
  Pieces(*this, *normals).for_each_run([&](std::size_t /*piece*/, std::size_t first, std::size_t last) {
    normals->multiply(w, first, last, margins.data() + normals->starts[first]);
  });
}

double Constraints::risk_at(const Vector& w, bool is_squared) const {
  Vector margins;
  multiply(w, margins);
  double risk = 0;
  for (std::size_t g = 0; g < costs.size(); ++g) {
    double slack = 0;
    for (std::size_t j = normals->place(g, 0); j < normals->starts[g / panel_width + 1]; j += panel_width)
      slack = std::max(slack, offsets[j] - margins[j]);
    risk += costs[g] * (is_squared ? slack * slack : slack);
  }
  return risk;
}

}  // namespace ssvm
