#pragma once

#include "readers/json_records.hpp"
#include "readers/text_table.hpp"

namespace ssvm {

/// A row for each record. A list of numbers becomes a column for each, a list of labels a set, and any other list one
/// text. In training, it tells the schema what it has found of the label.
TextTable json_table(const std::vector<JsonRecord>& records, const std::string& source, Schema& schema,
                     Purpose purpose);

}  // namespace ssvm
