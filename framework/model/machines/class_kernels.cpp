#include "model/machines/class_kernels.hpp"

#include "scoring/kernels/kernel_block.hpp"
#include "scoring/score_errors.hpp"

namespace ssvm {
namespace {

Subset one_after_another(const std::vector<Subset>& members) {
  Subset all;
  for (const Subset& own : members) all.insert(all.end(), own.begin(), own.end());
  return all;
}

}  // namespace

ClassKernels::ClassKernels(const Kernel& kernel, const ExampleRows& rows, const std::vector<Subset>& members,
                           std::size_t most_bytes)
    : sources_(as_support_vectors(kernel, rows, one_after_another(members), units_)),
      diagonal_(kernel.diagonal(sources_, views_of(rows, one_after_another(members)), rows.width())) {
  for (const RowView row : views_of(rows, one_after_another(members))) growth_.push_back(growth_in_kernel(kernel, row));
  std::size_t bytes = 0;
  for (const Subset& own : members) {
    start_.push_back(start_.back() + own.size());
    bases_.emplace_back(kernel, views_of(rows, own), rows.width());
    bytes += own.size() * own.size() * sizeof(double);
  }
  if (bytes <= most_bytes) own_values_ = std::vector<OwnValues>(sources_.size());
}

const double* ClassKernels::against_class(std::size_t place, std::size_t c, Vector& buffer) const {
  const KernelBasis& basis = bases_[c];
  const bool is_own_class = start_[c] <= place && place < start_[c + 1];
  if (!is_own_class || own_values_.empty()) {
    basis.values(sources_[place], room_for(buffer, basis.length()));
    return buffer.data();
  }
  OwnValues& own = own_values_[place];
  std::call_once(own.once, [&] { basis.values(sources_[place], room_for(own.values, basis.length())); });
  return own.values.data();
}

GramMatrix ClassKernels::of(const Subset& classes) const {
  std::size_t count = 0;
  for (const std::size_t c : classes) count += start_[c + 1] - start_[c];
  Subset places;
  places.reserve(count);
  for (const std::size_t c : classes) {
    for (std::size_t place = start_[c]; place < start_[c + 1]; ++place) places.push_back(place);
  }
  std::vector<double> diagonal = chosen_from(diagonal_, places);
  std::vector<double> growth = chosen_from(growth_, places);
  auto fill = [this, places = std::move(places), classes, buffer = Vector()](std::size_t i, double* values) mutable {
    for (const std::size_t c : classes)
      values = std::copy_n(against_class(places[i], c, buffer), start_[c + 1] - start_[c], values);
  };
  return {{std::move(diagonal), padded(count), std::move(fill)}, std::move(growth)};
}

}  // namespace ssvm
