// A precomputed kernel gives each line's values against the n training lines as its features 1 to n.
// Feature 0, LIBSVM's serial number, may name a training line's own column. The lines may then be any of the n.
#pragma once

#include "model/task.hpp"

namespace ssvm {

/// Refuses data whose last feature is not the n-th.
void require_kernel_columns(const Dataset& data, std::size_t n);

/// Refuses matrices that are misshapen, and a training matrix that is not symmetric and positive semi-definite.
void require_kernel_matrices(const Task& task);
/// The rows of some training examples, with all the columns and with serial numbers.
Rows kernel_rows_of(const ExampleRows& rows, const Subset& examples);

}  // namespace ssvm
