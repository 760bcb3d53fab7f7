#include "readers/names.hpp"

#include <fmt/format.h>

#include "readers/feature_template.hpp"
#include "readers/tokens.hpp"
#include "readers/word_vectors.hpp"

namespace ssvm {

FeatureNames feature_names(const Dataset& data, const Schema& schema, std::vector<bool> is_wanted) {
  std::vector<std::uint64_t> ids;
  Subset lines;  // that have them all
  for (std::size_t line = 0; line < data.lines(); ++line) {
    const std::size_t known = ids.size();
    for (const std::uint32_t column : std::span(data.rows[line].column, data.rows[line].size)) {
      if (is_wanted[column]) ids.push_back(data.rows.ids()[column]);
      is_wanted[column] = false;
    }
    if (ids.size() > known) lines.push_back(line);
  }
  const FeatureNames expanded = data.attribute_names ? FeatureNames()
                                                     : FeatureTemplate(schema.feature_template, schema.template_source,
                                                                       data.fields, label_column(schema))
                                                           .names_at(data, lines);
  const FeatureNames& all = data.attribute_names ? *data.attribute_names : expanded;
  FeatureNames names;
  const std::size_t of_vectors = schema.vectors ? schema.vectors->width() : 0;
  for (const std::uint64_t id : ids) names[id] = id <= of_vectors ? fmt::format("vector[{}]", id - 1) : all.at(id);
  return names;
}

FeatureNames feature_names(const Schema& schema) {
  FeatureNames names;
  if (schema.holds_text()) return names;
  for (const TableColumn& column : schema.columns) {
    if (column.kind != TableColumn::Kind::category && !column.is_counted())
      names.emplace(names.size() + 1, column.name);
    for (const std::string& category : column.categories) names.emplace(names.size() + 1, column.name + "=" + category);
  }
  return names;
}

}  // namespace ssvm
