<#-- The page, from a list of FolderViews. All that it inserts is escaped. -->
<#function distinct items>
  <#local seen = []>
  <#list items as item><#if !seen?seq_contains(item)><#local seen += [item]></#if></#list>
  <#return seen>
</#function>

<#-- A verdict as a word. Its colour only repeats what the word says. -->
<#macro badge word><span class="badge" data-says="${word}">${word}</span></#macro>

<#macro sideBySide>
<div class="folders"><#list folders as folder><div><small class="source">${folder.label}</small><#nested folder></div></#list></div>
</#macro>

<#macro scrolling table>
<#local kinds = table.columns?map(column -> column.numeric?then("number", "text"))>
<div class="scrolling"><table>
  <thead><tr><#list table.columns as column><th class="${kinds[column?index]}">${column.heading}</th></#list></tr></thead>
  <tbody><#list table.rows as row><tr><#list row as cell><td class="${kinds[cell?index]}">${cell}</td></#list></tr></#list></tbody>
</table></div>
</#macro>

<#macro figure chart>
<figure><figcaption>${chart.caption}</figcaption>
<div tabindex="0" role="application" aria-label="${chart.caption}. The arrow keys step through its values." data-chart="${page.json(chart)}"></div><p class="readout" aria-live="polite"></p></figure>
</#macro>

<#macro answers folder>
<div class="answers"><#list folder.answers as answer>
  <div class="answer">
    <h2>${answer.question}</h2>
    <strong>${answer.verdict}</strong>
    <div><#if answer.chart??><@figure answer.chart/></#if></div>
    <div><dl><#list answer.reasons as reason><dt><@badge reason.label/></dt><dd>${reason.text}</dd></#list></dl>
    <#if answer.anchor??><small><a href="#${answer.anchor}">The runs behind the plot</a></small></#if></div>
  </div>
</#list></div>
</#macro>

<#-- A row for each claim that was, or was not, made in the thread, with each folder's verdict beside the others'. -->
<#macro verdicts id title inThread>
<#local byFolder = folders?map(folder -> folder.claims?filter(each ->
  each.claim.source.saidInThread == inThread && each.claim.source.kind.name != "TARGET")) all = []>
<#list byFolder as claims><#local all += claims></#list>
<#list distinct(all?map(each -> each.claim.text))>
<div class="overview"><table id="${id}">
  <thead>
    <#if (folders?size > 1)><tr><td></td><#list folders as folder><th colspan="4" class="first">${folder.label}</th></#list></tr></#if>
    <tr><th class="title">${title}</th><#list folders as _><th>verdict</th><th>effect</th><th>95% interval</th><th>plot</th></#list></tr>
  </thead>
  <tbody><#items as text>
    <tr><th scope="row">${text}<#local source = all?filter(each -> each.claim.text == text)?first.claim.source>
      <#if source.citation != "ringpoll"><span class="aside">${inThread?then(source.speaker, source)}</span></#if></th>
    <#list byFolder as claims>
      <#local found = claims?filter(each -> each.claim.text == text)?first!{}><#local deciding = (found.deciding)!{}>
      <td class="first" data-folder="${folders[claims?index].label}"><@badge (found.verdict.label)!"not measured"/></td>
      <td class="figure effect">${(deciding.effect)!}</td><td class="figure">${(deciding.interval)!}</td>
      <td><#if deciding?has_content><a href="#${deciding.anchor}" title="${deciding.where}">${deciding.compared}<#if (found.evidence?size > 1)> (+${found.evidence?size - 1})</#if></a></#if></td>
    </#list></tr>
  </#items></tbody>
</table></div>
</#list>
</#macro>

<#macro choices>
<#local byFolder = folders?map(folder -> folder.choices)>
<details id="choices">
<summary>When to choose which: each situation's figures, or what to run for it</summary>
<div class="overview"><table><#list byFolder?first as situation>
  <#if situation?is_first || situation.choice.topic != byFolder?first[situation?index - 1].choice.topic>
  <tr class="headings"><th class="title">${situation.choice.topic.title}</th><#list folders as folder><th>${folder.label} choose</th><th>because</th></#list></tr>
  </#if>
  <tr><th scope="row">${situation.choice.situation}</th><#list byFolder as choices><#local view = choices[situation?index]>
    <td class="first" data-folder="${folders[choices?index].label}"><@badge view.label/></td>
    <td>${view.choice.remark}<#if view.choice.command?has_content><div>run <code>${view.choice.command}</code></div></#if><#list view.evidence as each>
      <div><b>${each.figure}</b> <a href="#${each.anchor}">${each.compared}</a> <span class="aside">at ${each.where}<#list each.evidence.marks as mark>; ${mark}</#list></span></div>
    </#list></td>
  </#list></tr>
</#list></table></div>
<p><small>A pick is clearly ahead at one of its points at least, and behind by more than the margin at none. "The default" is within
the margin of the best named setting at every point. Unlike the claims, these comparisons were not all declared before measuring, and
their intervals are not widened for their number.</small></p>
</details>
</#macro>

<#macro stage view>
<div id="${view.anchor}">
  <small>${view.setting}</small>
  <#list view.problems as problem><p class="problem">${problem}</p></#list>
  <#list view.chartRows as row><div class="charts"><#list row as chart><@figure chart/></#list></div></#list>
  <#list view.rankings as ranking><p>${ranking}</p></#list>
  <#list view.stacks as name, runs>
    <#if name?is_first><small>Sampling and frame pointers cost CPU, so these totals run above those of other stages. Inlined code counts to its caller.</small></#if>
    <details class="flame"><summary>Flame graph: ${name}</summary><iframe title="Flame graph: ${name}" sandbox="allow-scripts allow-modals" data-page="${page.flameGraph(runs)}"></iframe></details>
  </#list>
  <@scrolling view.table/>
  <details><summary>Counters and other measurements, as means over runs</summary><@scrolling view.counters/></details>
</div>
</#macro>

<#-- What stays in sight of an experiment: the cost model if it has one, or else its first few charts. -->
<#macro overview view>
<#if view.model??>
  <#local model = view.model>
  <#list model.summary as line><p>${line}</p></#list>
  <div class="charts"><@figure model.chart/><@scrolling model.prices/></div>
<#else>
  <div class="charts"><#list view.stages?filter(each -> each.leadingChart??)[0..*3] as each>
    <div><small><a href="#${each.anchor}">${each.stage.title}</a></small><@figure each.leadingChart/></div>
  </#list></div>
</#if>
<#list view.notes as note><p>${note}</p></#list>
</#macro>

<#macro experiment name>
<#local views = folders?filter(folder -> folder.experiment(name)??)?map(folder -> folder.experiment(name)) stages = []>
<#list views as view><#local stages += view.stages?map(each -> each.stage)></#list>
<section id="${name}"><h2>${views?first.title}</h2>
  <@sideBySide; folder><#if folder.experiment(name)??><@overview folder.experiment(name)/><#else><p>This folder has no runs of ${name}.</p></#if></@>
  <#if views?filter(view -> view.claims?has_content)?has_content>
  <details><summary>Every comparison of its claims</summary><@sideBySide; folder><ul class="claims">
    <#list (folder.experiment(name).claims)![] as view>
    <li><@badge view.verdict.label/> ${view.claim.text} <span class="aside">(${view.origin})</span><small>${view.reason}</small>
      <#list view.evidence as each><small><b>${each.figure}</b> <a href="#${each.anchor}">${each.compared}</a> at ${each.where}: ${each.outcome}</small></#list></li>
    </#list>
  </ul></@></details>
  </#if>
  <#list distinct(stages?map(each -> each.name)) as stageName>
  <details class="stage"<#if names?size == 1 && stageName?is_first && stageName?is_last> open</#if>><summary>${stages?filter(each -> each.name == stageName)?first.title}</summary><@sideBySide; folder>
    <#list ((folder.experiment(name).stages)![])?filter(each -> each.stage.name == stageName) as view><@stage view/><#else><p>This folder has no stage ${stageName}.</p></#list>
  </@></details>
  </#list>
</section>
</#macro>

<#assign names = []>
<#list folders as folder><#assign names = distinct(names + folder.experiments?map(each -> each.name))></#list>
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>ringpoll report</title>
<style><#include "report.css" parse=false></style>
</head>
<body>
<h1>Should a Go-style runtime move from epoll to io_uring?</h1>
<@sideBySide; folder>
  <small>${folder.results.runs?size} runs of the ${folder.manifest.profile} profile on
    ${distinct(folder.environments?map(it -> it.kernel + ", " + it.cpus + " CPUs"))?join(" and ")}<#if folder.overLoopback>, over loopback</#if>. <a href="#runs">Data and details</a></small>
  <#list folder.results.warnings as warning><p class="problem">${warning}</p></#list>
  <#if (folder.incompleteCells > 0)><p class="problem">Runs are missing from ${folder.incompleteCells} rows of the tables below: failed, unavailable or not yet measured. Their notes say which.</p></#if>
  <#if folder.answers?filter(each -> each.reasons?has_content)?has_content><@answers folder/></#if>
</@>
<nav><#list names as name><a href="#${name}">${name}</a></#list><a href="#runs">these runs</a></nav>
<@verdicts "claims", "Claims made in golang/go#31908", true/>
<@verdicts "other-claims", "Our own hypotheses, and those of related work", false/>
<p><small>An effect such as 0.80x is a ratio of paired runs, and CPU is the server's for each request. A row marked (+2) has two more
comparisons, which its experiment lists; it shows the one that settles the verdict or keeps it open. "No difference" needs the whole
interval inside the margin, and a verdict on cost needs the server's and the machine's CPU to agree.</small></p>
<@choices/>
<#list folders[1..] as later><#assign ratios = later.against(folders?first)><#if ratios.rows?has_content>
<section class="ratios"><h2>${later.label} against ${folders?first.label}</h2><p>${later.caveatAgainst(folders?first)}</p><@scrolling ratios/></section>
</#if></#list>
<#list names as name><@experiment name/></#list>
<section id="runs"><h2>These runs</h2>
<p>Generator-limited: the load generator, not the server, set the rate. Overloaded: the server fell behind the offered rate. Unsteady:
the cost of a request had not settled. Steal: the hypervisor took CPU time away. Shared CPUs: server and generator had no CPUs of
their own. A contestant whose name ends in "-again" is a second copy, run for the noise floor: how far from 1 the interval of a
contestant against itself reached.</p>
<@sideBySide; folder><dl>
  <dt>command</dt><dd>${folder.manifest.command}</dd><dt>started</dt><dd>${folder.manifest.started}</dd>
  <dt>seed</dt><dd>${folder.manifest.seed}</dd><dt>steal limit</dt><dd>${folder.manifest.stealLimitPercent}%</dd>
  <#list folder.environments as it>
  <dt>experiments</dt><dd>${folder.experiments?filter(each -> each.findings.environment.equals(it))?map(each -> each.name)?join(", ")}</dd>
  <dt>machine</dt><dd>${it.cpus} x ${it.cpu}, ${it.kernel}</dd><dt>JDK</dt><dd>${it.jdk}</dd>
  <dt>limits</dt><dd>${it.openFilesLimit} open files, ${it.lockedBytesLimit} locked bytes</dd><dt>commit</dt><dd>${it.commit}, build ${it.build}</dd>
  <dt>interrupt time</dt><dd>accounted apart from processes: ${it.interruptsApart}</dd>
  <#if it.chosenCpus?has_content><dt>CPUs</dt><dd>${it.chosenCpus}</dd></#if>
  <#if it.generator??><dt>load from</dt><dd>another host: ${it.generator.cpus} x ${it.generator.cpu}, ${it.generator.kernel}</dd></#if>
  </#list>
  <#list folder.peerVersions as version><dt>peer</dt><dd>${version}</dd></#list>
</dl><a href="data:text/csv;base64,${folder.csvInBase64}" download="results<#if (folders?size > 1)>-${folder.number}</#if>.csv">Download results.csv</a></@>
</section>
<script>${page.echarts?no_esc}</script>
<script><#include "report.js" parse=false></script>
</body>
</html>
