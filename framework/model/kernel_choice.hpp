#pragma once

#include "model/plugin_options.hpp"
#include "model/task.hpp"

namespace ssvm {

/// Whether the kernel that the options name takes no negative value.
bool needs_nonnegative_rows(const FitOptions& options, const Registry& registry);

/// Chooses the kernel's options and opens it. `usual` is its name, if none is given.
void resolve_kernel(FitOptions& options, const Task& task, const Registry& registry, const Configure& configure,
                    const char* usual);

/// Refuses negative values that the kernel cannot take, in rows that are not trained on. Where the training rows have
/// been shifted, later rows may fall below 0 through no fault of theirs, and the kernel takes such values as 0.
void require_signs_of_held_out(const Kernel& kernel, const Encoding& encoding, const Examples& examples);

/// Throws if a kernel that is not proven to be symmetric and positive semi-definite is found not to be, on these rows.
void require_definite(const Kernel& kernel, const Rows& rows);

}  // namespace ssvm
