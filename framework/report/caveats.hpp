#pragma once

#include "report/study.hpp"

namespace ssvm {

/// What a reader of a study's table must know beside its figures, as sentences that name the rows.
std::vector<std::string> caveats_of(const std::vector<Study::Row>& rows);

}  // namespace ssvm
