<tool id="cavscan_search" name="cavscan search" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>find the remote relatives of a protein</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0346"/>
    <expand macro="requirements">
        <expand macro="pyrodigal"/>
    </expand>
    <command detect_errors="exit_code"><![CDATA[
        #import re
        #from shlex import quote
        ## The motif of an alignment that nothing else names is named after its file.
        #if $queries
            #set $asked = 'queries/' + re.sub(r'[^\w.-]', '_', str($queries.element_identifier))[:60]
            mkdir queries &&
            ln -s '$queries' '$asked' &&
        #end if
        #if $database.source == 'table'
            ln -s '$database.installed.fields.path' targets &&
        #else
            ln -s '$database.targets' targets &&
        #end if
        #if $uncalled
            ln -s '$uncalled' calls &&
        #end if
        #if $queries
            cavscan search '$asked' targets
            #if $alignment or $queries.is_of_type('stockholm', 'a3m')
                --alignment
            #end if
        #else
            cavscan search --pattern $quote(str($pattern or '').lstrip('-')) targets
        #end if
        #if $uncalled
            --uncalled calls
        #end if
        --iterations $iterations
        #if str($thresholds.evalue)
            --evalue $thresholds.evalue
        #end if
        #if str($thresholds.inclusion) and int($iterations) > 1
            --inclusion $thresholds.inclusion
        #end if
        #if str($thresholds.database_size)
            --database-size $thresholds.database_size
        #end if
        #if str($thresholds.top)
            --top $thresholds.top
        #end if
        #if str($thresholds.alignment_evalue) and ('a3m' in str($formats) or 'stockholm' in str($formats))
            --alignment-evalue $thresholds.alignment_evalue
        #end if
        --max-hits $thresholds.max_hits
        --query-coverage $thresholds.query_coverage
        --protein-coverage $thresholds.protein_coverage
        $thresholds.exhaustive
        #for $kind in $formats
            --$kind 'hits.$kind'
        #end for
        @READING@
        @DNA@
        @MODEL@
    ]]></command>
    <inputs>
        <param name="queries" type="data" format="fasta,fasta.gz,stockholm,safetensors,hmm3,txt" optional="true" label="Queries" help="Each sequence of a FASTA file is searched with, or each motif of a dictionary, of HMMER3 profiles or of MEME's text output."/>
        <expand macro="text" argument="--pattern" label="Or else a pattern" help="As in ELM, such as Q..[ILM]..[FY][FY], or as in PROSITE. It is used only if no queries are chosen."/>
        <param argument="--alignment" type="boolean" truevalue="--alignment" falsevalue="" label="The queries are an alignment" help="Its rows then make one motif. A dataset of type stockholm or a3m always counts as one."/>
        <param argument="--uncalled" type="data" format="tabular,gff3,bed,txt" optional="true" label="Calls on the queries" help="From cavscan scan, HMMER or InterProScan. With these, only the stretches that they leave are searched with."/>
        <conditional name="database">
            <param name="source" type="select" label="Where to search">
                <option value="history" selected="true">A dataset from the history</option>
                <option value="table">An installed index, such as Swiss-Prot</option>
            </param>
            <when value="history">
                <param name="targets" type="data" format="fasta,fasta.gz,genbank,genbank.gz,embl,binary" label="Proteins or DNA to search" help="FASTA, GenBank, EMBL, or an index from cavscan index, which is far quicker to search again."/>
            </when>
            <when value="table">
                <param name="installed" type="select" label="Index">
                    <options from_data_table="cavscan_indexes"/>
                    <validator type="no_options" message="No index is installed."/>
                </param>
            </when>
        </conditional>
        <expand macro="dna"/>
        <expand macro="needed_model" help="Keep esm2_t12_35M, unless the index or the dictionary of queries was made with another of these."/>
        <param argument="--iterations" type="integer" value="1" min="1" max="20" label="Most rounds" help="After each round the hits join the query, as in jackhmmer. Three rounds find more remote relatives than one."/>
        <param name="formats" type="select" multiple="true" optional="false" label="Outputs">
            <option value="tsv" selected="true">Table of hits, which cavscan report draws</option>
            <option value="blast-tab">Table in BLAST's 12 columns</option>
            <option value="domtblout">Table in the layout of hmmsearch's</option>
            <option value="bed">BED</option>
            <option value="gff3">GFF3</option>
            <option value="pairs">Pairwise alignments, to read</option>
            <option value="a3m">Each query with its significant hits, as A3M</option>
            <option value="stockholm">Each query with its significant hits, as Stockholm</option>
            <option value="report">Report, on which to filter, align and save the hits</option>
            <option value="save-motifs">Each query's final motif, as a dictionary</option>
        </param>
        <section name="thresholds" title="Thresholds">
            <param argument="--evalue" type="float" optional="true" label="Highest E-value" help="Leave it empty for 50, which shows the remote hits. Hits are significant at 0.01.">
                <expand macro="above_zero"/>
            </param>
            <param argument="--max-hits" type="integer" value="500" min="1" label="Longest list of proteins for a query" help="A significant hit is never cut."/>
            <param argument="--top" type="integer" optional="true" min="1" label="Only this many of a query's best proteins" help="This also leaves out significant hits."/>
            <param argument="--alignment-evalue" type="float" optional="true" label="Highest E-value of a hit in A3M and Stockholm" help="Leave it empty for 0.01, so that they hold only significant hits.">
                <expand macro="above_zero"/>
            </param>
            <param argument="--query-coverage" type="float" value="0" min="0" max="1" label="Least share of the query that a hit spans"/>
            <param argument="--protein-coverage" type="float" value="0" min="0" max="1" label="Least share of its protein that a hit spans"/>
            <param argument="--inclusion" type="float" optional="true" label="Highest E-value of a hit that joins the query" help="Only with several rounds. Weaker hits count less. Leave it empty for 20, or the number of proteins over 500 if that is less.">
                <expand macro="above_zero"/>
            </param>
            <param argument="--database-size" type="integer" optional="true" min="1" label="Number of proteins that E-values are for" help="Leave it empty for the number searched."/>
            <param argument="--exhaustive" type="boolean" truevalue="--exhaustive" falsevalue="" label="Align every protein, without the filter" help="This is many times slower."/>
        </section>
        <expand macro="reading"/>
    </inputs>
    <outputs>
        <data name="tsv" format="tabular" from_work_dir="hits.tsv" label="${tool.name} on ${on_string}: hits">
            <filter>'tsv' in formats</filter>
        </data>
        <data name="blast" format="tabular" from_work_dir="hits.blast-tab" label="${tool.name} on ${on_string}: BLAST table">
            <filter>'blast-tab' in formats</filter>
        </data>
        <data name="domtblout" format="txt" from_work_dir="hits.domtblout" label="${tool.name} on ${on_string}: HMMER table">
            <filter>'domtblout' in formats</filter>
        </data>
        <data name="bed" format="bed" from_work_dir="hits.bed" label="${tool.name} on ${on_string}: BED">
            <filter>'bed' in formats</filter>
        </data>
        <data name="gff3" format="gff3" from_work_dir="hits.gff3" label="${tool.name} on ${on_string}: GFF3">
            <filter>'gff3' in formats</filter>
        </data>
        <data name="pairs" format="txt" from_work_dir="hits.pairs" label="${tool.name} on ${on_string}: pairwise alignments">
            <filter>'pairs' in formats</filter>
        </data>
        <data name="a3m" format="a3m" from_work_dir="hits.a3m" label="${tool.name} on ${on_string}: A3M">
            <filter>'a3m' in formats</filter>
        </data>
        <data name="stockholm" format="stockholm" from_work_dir="hits.stockholm" label="${tool.name} on ${on_string}: Stockholm">
            <filter>'stockholm' in formats</filter>
        </data>
        <data name="report" format="html" from_work_dir="hits.report" label="${tool.name} on ${on_string}: report">
            <filter>'report' in formats</filter>
        </data>
        <data name="motifs" format="safetensors" from_work_dir="hits.save-motifs" label="${tool.name} on ${on_string}: dictionary">
            <filter>'save-motifs' in formats</filter>
        </data>
        <expand macro="saved_from_dna"/>
    </outputs>
    <tests>
        <!-- One sequence against FASTA, in several rounds, with every output -->
        <test expect_num_outputs="9">
            <param name="queries" value="ubiquitin.faa" ftype="fasta"/>
            <conditional name="database">
                <param name="source" value="history"/>
                <param name="targets" value="relatives.faa" ftype="fasta"/>
            </conditional>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <param name="iterations" value="2"/>
            <param name="formats" value="tsv,blast-tab,domtblout,bed,gff3,pairs,a3m,stockholm,save-motifs"/>
            <section name="thresholds">
                <param name="evalue" value="0.1"/>
                <param name="inclusion" value="0.1"/>
            </section>
            <output name="tsv" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="ubiquitin\tP63165\t.*\tyes\t.*SUMO.*"/>
                    <has_line_matching expression="ubiquitin\tO32583\t.*ThiS.*"/>
                    <not_has_text text="P02144"/>
                </assert_contents>
            </output>
            <output name="blast" ftype="tabular">
                <assert_contents>
                    <has_n_columns n="12"/>
                </assert_contents>
            </output>
            <output name="a3m" ftype="a3m">
                <assert_contents>
                    <has_text text="&gt;Q15843/"/>
                </assert_contents>
            </output>
            <output name="motifs" ftype="safetensors">
                <assert_contents>
                    <has_size min="10000"/>
                </assert_contents>
            </output>
        </test>
        <!-- An alignment against an index -->
        <test expect_num_outputs="1">
            <param name="queries" value="sh3.sto" ftype="stockholm"/>
            <conditional name="database">
                <param name="source" value="history"/>
                <param name="targets" value="format-1.cavi" ftype="binary"/>
            </conditional>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <section name="thresholds">
                <param name="evalue" value="0.001"/>
                <param name="exhaustive" value="true"/>
            </section>
            <output name="tsv" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="[^\t]+\tP62993\t.*" n="2"/>
                    <has_line_matching expression="[^\t]+\tP06239\t.*"/>
                    <not_has_text text="P01112"/>
                </assert_contents>
            </output>
        </test>
        <!-- What the calls leave, against the index that the data manager's test installs -->
        <test expect_num_outputs="1">
            <param name="queries" value="proteins.faa" ftype="fasta"/>
            <param name="uncalled" value="proteins.bed" ftype="bed"/>
            <conditional name="database">
                <param name="source" value="table"/>
                <param name="installed" value="swissprot"/>
            </conditional>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <section name="thresholds">
                <param name="top" value="1"/>
            </section>
            <output name="tsv" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="P06239/1-\d+\tP06239\t1\t.*\tyes\t.*"/>
                    <has_line_matching expression="O96001\tO96001\t.*"/>
                </assert_contents>
            </output>
        </test>
        <!-- HMMs as the queries -->
        <test expect_num_outputs="1">
            <param name="queries" value="two.hmm" ftype="hmm3"/>
            <conditional name="database">
                <param name="source" value="history"/>
                <param name="targets" value="proteins.faa" ftype="fasta"/>
            </conditional>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <output name="tsv" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="PF00018\tP62993\t.*"/>
                </assert_contents>
            </output>
        </test>
        <!-- A pattern -->
        <test expect_num_outputs="1">
            <param name="pattern" value="Q..[ILM]..[FY][FY]"/>
            <conditional name="database">
                <param name="source" value="history"/>
                <param name="targets" value="pip-targets.faa" ftype="fasta"/>
            </conditional>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <output name="tsv" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="pattern\tQ9UIF7\t523\t530\t.*"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds the relatives of a sequence among proteins, as phmmer and jackhmmer do. It aligns a language model's features, and
so also finds relatives that share the query's structure but hardly any of its letters.

To search the same proteins more than once, run **cavscan index** on them first.

For a lead on what a scan left unnamed, give the scanned proteins as the queries, with their calls, and search Swiss-Prot
if your administrator has installed it. The table shows each hit's protein name and organism.

**Outputs**

Hits come best first, and a protein can have several. The E-value counts the unrelated proteins that would score as well
in this search. A hit is *significant* at 0.01. Weaker ones are listed too, as leads to check, but stay out of
A3M and Stockholm. Give the table of hits to **cavscan report** to see them along the query.
    ]]></help>
    <expand macro="citations"/>
</tool>
