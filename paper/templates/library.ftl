[#-- Included before every .tex file. docs/study/report.md describes the vocabulary. --]
[#include "figures.ftl"]

[#assign NETTY = ["netty-epoll", "netty-uring", "netty-uring-plain", "netty-uring-bundles"] C_LOOPS = ["c-epoll", "c-uring"]]

[#-- The body if the folder has runs of every stage named, and otherwise a note that says which it lacks. --]
[#macro given stages]
  [#local lacking = distinct(stages?filter(stage -> !stage.measured)?map(stage -> stage.name))]
  [#if lacking?size == 0][#nested][#else]\unmeasured{[=lacking?join(", ")]}[/#if]
[/#macro]

[#-- Words that follow a ratio's direction, to stand between its subject and its baseline. --]
[#function relation ratio]
  [#if ratio.present && !ratio.estimate.hasInterval]
    [#return (ratio.estimate.value < 1)?then("nominally below", "nominally above")]
  [/#if]
  [#return {
    "lower": "below",
    "higher": "above",
    "slightly lower": "slightly below",
    "slightly higher": "slightly above",
    "same": "level with",
    "undecided": "not clearly different from",
    "absent": "not measured against"
  }[ratio.direction]]
[/#function]

[#-- As in "The cost of a is [@versus ratio]that of b[/@versus]", which ends with the ratio and its interval. --]
[#macro versus ratio]
  [=relation(ratio)] [#nested][#t]
  [#if ratio.present][=" "]([#if ratio.estimate.hasInterval][=ratio][#else][=ratio.plain], in one run[/#if])[/#if][#t]
[/#macro]

[#function distinct items]
  [#local seen = []]
  [#list items as item][#if !seen?seq_contains(item)][#local seen += [item]][/#if][/#list]
  [#return seen]
[/#function]

[#function grouped number][#return number?string(",##0")][/#function]

[#function bytes size]
  [#return (size >= 1024 && size % 1024 == 0)?then("[=size / 1024]\x00a0KiB", "[=size]\x00a0B")]
[/#function]

[#-- What qualifies a measure's runs, as the letters that the text explains. --]
[#function markLetters measure]
  [#local letters = {"GENERATOR_LIMITED": "g", "OVERLOADED": "o", "SHARED_CPUS": "c", "HIGH_STEAL": "s", "UNSTEADY": "u", "UNFINISHED": "i", "FAILED": "f"}]
  [#return measure.marks?map(mark -> letters[mark.name]!"")?join("")]
[/#function]

[#macro marks measure]
  [#if markLetters(measure)?has_content]\textsuperscript{[=markLetters(measure)]}[/#if][#t]
[/#macro]

[#-- Those of the contestants that ran at a point. --]
[#function cheapestFirst point contestants]
  [#return contestants
    ?filter(name -> point.contestants?seq_contains(name) && point.value(name).present)
    ?map(name -> {"name": name, "cost": point.value(name).estimate.value})
    ?sort_by("cost")
    ?map(each -> each.name)]
[/#function]

[#-- Points in the order of their settings, the first key counting most. A run visits them in random order. --]
[#function inOrder points keys]
  [#local sorted = points]
  [#list keys?reverse as key]
    [#local sorted = sorted
      ?map(point -> {"point": point, "value": (point.filter.values[key]!"")?left_pad(12, "0")})
      ?sort_by("value")
      ?map(each -> each.point)]
  [/#list]
  [#return sorted]
[/#function]

[#-- The cheapest comes first, and ringpoll's own stand out. --]
[#function rankedRows stage contestants]
  [#return cheapestFirst(stage, contestants)
    ?map(name -> {"label": name, "measure": stage.value(name), "strong": name == "uring" || name?starts_with("epoll")})]
[/#function]

[#function cheapest point contestants]
  [#return (cheapestFirst(point, contestants)?first)!contestants?first]
[/#function]

[#-- One check that is as weak as the weakest. --]
[#function allOf checks]
  [#local all = checks?first]
  [#list checks as check][#local all = all.and(check)][/#list]
  [#return all]
[/#function]

[#function percent share][#return (100 * share)?string("0.0") + "%"][/#function]

[#-- A cell of a table: the estimate with its interval and marks. --]
[#macro full measure][=measure][@marks measure/][/#macro]

[#-- The point of rings/sizes that names no size. --]
[#function withDefaultSizes sizes]
  [#return (sizes.points?filter(point -> !point.has("cq-entries"))?first)!sizes]
[/#function]

[#-- Each application of an experiment by its name, in the CPU of the process that runs on ringpoll. --]
[#function applications experiment]
  [#return {
    "HttpCore": folder.stage("[=experiment]/httpcore"),
    "TLS echo": folder.stage("[=experiment]/tls"),
    "Jedis": folder.stage("[=experiment]/jedis").metric("client_cpu_us"),
    "pgjdbc": folder.stage("[=experiment]/pgjdbc").metric("client_cpu_us")}]
[/#function]
