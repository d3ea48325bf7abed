<tool id="cavscan_scan" name="cavscan scan" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>find domains and motifs in proteins</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0239"/>
    <expand macro="requirements">
        <requirement type="package" version="0.3.24">pybigwig</requirement>
        <expand macro="pyrodigal"/>
    </expand>
    <command detect_errors="exit_code"><![CDATA[
        #from shlex import quote
        ln -s '$proteins' proteins &&
        ## A dictionary whose model was not chosen must not start a download.
        HF_HUB_OFFLINE=1 cavscan scan proteins
        #if $dictionary.source == 'table'
            --dictionary '$dictionary.installed.fields.path' $dictionary.with_builtin
        #elif $dictionary.source == 'history'
            #for $file in $dictionary.files
                --dictionary '$file'
            #end for
            $dictionary.with_builtin
        #else
            --dictionary pfam
        #end if
        #if $motifs
            --motifs=$quote(str($motifs))
        #end if
        #if str($thresholds.presence)
            --presence $thresholds.presence
        #end if
        #if str($thresholds.probability)
            --probability $thresholds.probability
        #end if
        #if str($thresholds.evalue)
            --evalue $thresholds.evalue
        #end if
        $thresholds.exhaustive
        $thresholds.keep_losers
        $thresholds.cut_ga
        #for $kind in $formats
            --$kind 'calls.$kind'
        #end for
        #if $pfam2go
            --pfam2go '$pfam2go'
        #end if
        #if $tracks.kind != 'none'
            --$tracks.kind tracks
            #if $tracks.track_motifs
                --track-motifs=$quote(str($tracks.track_motifs))
            #end if
        #end if
        @READING@
        @DNA@
        @MODEL@
    ]]></command>
    <inputs>
        <param name="proteins" type="data" format="fasta,fasta.gz,genbank,genbank.gz,embl,binary" label="Proteins or DNA" help="FASTA, GenBank, EMBL, or an index from cavscan index."/>
        <expand macro="dna"/>
        <expand macro="model" optional="true" help="Leave it empty, unless a dictionary was made with one of these, as those of cavscan search and cavscan discover are. The built-in families have their own."/>
        <conditional name="dictionary">
            <param name="source" type="select" label="Dictionary of motifs to look for">
                <option value="builtin" selected="true">Built in: Pfam families</option>
                <option value="table">Installed on this server</option>
                <option value="history">From the history, made by cavscan train, search or discover</option>
            </param>
            <when value="builtin"/>
            <when value="table">
                <param name="installed" type="select" label="Dictionary">
                    <options from_data_table="cavscan_dictionaries"/>
                    <validator type="no_options" message="No dictionary is installed."/>
                </param>
                <param name="with_builtin" type="boolean" truevalue="--dictionary pfam" falsevalue="" label="Also look for the built-in Pfam families"/>
            </when>
            <when value="history">
                <param name="files" type="data" format="safetensors" multiple="true" label="Dictionaries"/>
                <param name="with_builtin" type="boolean" truevalue="--dictionary pfam" falsevalue="" label="Also look for the built-in Pfam families" help="Where one of them and your motif claim the same residues, only the better is called."/>
            </when>
        </conditional>
        <expand macro="text" argument="--motifs" label="Report only these motifs" help="Accessions, names or clans, with commas between them: PF00017,SH3_1. Leave it empty for all."/>
        <param name="formats" type="select" multiple="true" optional="false" label="Outputs">
            <option value="tsv" selected="true">Table of calls</option>
            <option value="bed" selected="true">BED</option>
            <option value="gff3">GFF3</option>
            <option value="summary">Summary: one row a protein, with its architecture</option>
            <option value="domains">FASTA of the called residues</option>
            <option value="interproscan">Table in InterProScan's columns</option>
            <option value="interproscan-xml">XML in the layout of InterProScan's, for funannotate</option>
            <option value="domtblout">Table in the layout of hmmscan's</option>
            <option value="pfam-scan">Table in the layout of pfam_scan.pl's</option>
            <option value="pairs">Each call's alignment with its motif, to read</option>
            <option value="a3m">Each motif with its calls, as A3M</option>
            <option value="stockholm">Each motif with its calls, as Stockholm</option>
            <option value="jalview-features">Calls for Jalview</option>
            <option value="jalview-annotations">Tracks for Jalview</option>
        </param>
        <param argument="--pfam2go" type="data" format="txt" optional="true" label="GO terms of the families" help="The Gene Ontology's pfam2go file. Its terms go into the GFF3 and the InterProScan table, so choose one of those above."/>
        <conditional name="tracks">
            <param name="kind" type="select" label="Tracks of the evidence at each residue" help="One dataset for each motif that is called. A whole proteome gives thousands.">
                <option value="none" selected="true">None</option>
                <option value="tracks">bedGraph, which cavscan report and project read</option>
                <option value="bigwig">bigWig</option>
            </param>
            <when value="none"/>
            <when value="tracks">
                <expand macro="text" argument="--track-motifs" label="Give every protein these motifs' tracks, called or not" help="Accessions or names, with commas between them."/>
            </when>
            <when value="bigwig">
                <expand macro="text" argument="--track-motifs" label="Give every protein these motifs' tracks, called or not" help="Accessions or names, with commas between them."/>
            </when>
        </conditional>
        <section name="thresholds" title="Thresholds">
            <param argument="--presence" type="float" optional="true" min="0" max="1" label="Least presence of a call" help="The chance that a curated annotation would put this family or a relative here. 0 reports remote relatives too. With this and the next left empty, it is 0.5."/>
            <param argument="--probability" type="float" optional="true" min="0" max="1" label="Least probability of a call" help="The chance that it is this very family. It does not apply to the window method."/>
            <param argument="--evalue" type="float" optional="true" label="Highest E-value" help="The chance hits to accept in one protein, as in hmmscan. Leave it empty for no limit.">
                <expand macro="above_zero"/>
            </param>
            <param argument="--cut-ga" type="boolean" truevalue="--cut-ga" falsevalue="" label="Call by the gathering thresholds of the HMMs" help="As hmmscan does with --cut_ga. It needs a dictionary made from HMMs that have them, such as all of Pfam or NCBIfam; the built-in one has none."/>
            <param argument="--exhaustive" type="boolean" truevalue="--exhaustive" falsevalue="" label="Align every motif, without the filter" help="This is many times slower, and seldom adds a call."/>
            <param argument="--keep-losers" type="boolean" truevalue="--keep-losers" falsevalue="" label="Also report calls that lost their residues to a better one" help="They are marked."/>
        </section>
        <expand macro="reading"/>
    </inputs>
    <outputs>
        <data name="tsv" format="tabular" from_work_dir="calls.tsv" label="${tool.name} on ${on_string}: calls">
            <filter>'tsv' in formats</filter>
        </data>
        <data name="bed" format="bed" from_work_dir="calls.bed" label="${tool.name} on ${on_string}: BED">
            <filter>'bed' in formats</filter>
        </data>
        <data name="gff3" format="gff3" from_work_dir="calls.gff3" label="${tool.name} on ${on_string}: GFF3">
            <filter>'gff3' in formats</filter>
        </data>
        <data name="summary" format="tabular" from_work_dir="calls.summary" label="${tool.name} on ${on_string}: summary">
            <filter>'summary' in formats</filter>
        </data>
        <data name="domains" format="fasta" from_work_dir="calls.domains" label="${tool.name} on ${on_string}: domains">
            <filter>'domains' in formats</filter>
        </data>
        <data name="interproscan" format="tabular" from_work_dir="calls.interproscan" label="${tool.name} on ${on_string}: InterProScan table">
            <filter>'interproscan' in formats</filter>
        </data>
        <data name="interproscan_xml" format="xml" from_work_dir="calls.interproscan-xml" label="${tool.name} on ${on_string}: InterProScan XML">
            <filter>'interproscan-xml' in formats</filter>
        </data>
        <data name="domtblout" format="txt" from_work_dir="calls.domtblout" label="${tool.name} on ${on_string}: HMMER table">
            <filter>'domtblout' in formats</filter>
        </data>
        <data name="pfam_scan" format="txt" from_work_dir="calls.pfam-scan" label="${tool.name} on ${on_string}: pfam_scan table">
            <filter>'pfam-scan' in formats</filter>
        </data>
        <data name="pairs" format="txt" from_work_dir="calls.pairs" label="${tool.name} on ${on_string}: pairwise alignments">
            <filter>'pairs' in formats</filter>
        </data>
        <data name="stockholm" format="stockholm" from_work_dir="calls.stockholm" label="${tool.name} on ${on_string}: Stockholm">
            <filter>'stockholm' in formats</filter>
        </data>
        <data name="a3m" format="a3m" from_work_dir="calls.a3m" label="${tool.name} on ${on_string}: A3M">
            <filter>'a3m' in formats</filter>
        </data>
        <data name="jalview_features" format="txt" from_work_dir="calls.jalview-features" label="${tool.name} on ${on_string}: Jalview features">
            <filter>'jalview-features' in formats</filter>
        </data>
        <data name="jalview_annotations" format="txt" from_work_dir="calls.jalview-annotations" label="${tool.name} on ${on_string}: Jalview annotations">
            <filter>'jalview-annotations' in formats</filter>
        </data>
        <collection name="bedgraphs" type="list" label="${tool.name} on ${on_string}: bedGraph tracks">
            <filter>tracks['kind'] == 'tracks'</filter>
            <discover_datasets pattern="(?P&lt;designation&gt;.+)\.bedgraph$" directory="tracks" format="bedgraph"/>
        </collection>
        <collection name="bigwigs" type="list" label="${tool.name} on ${on_string}: bigWig tracks">
            <filter>tracks['kind'] == 'bigwig'</filter>
            <discover_datasets pattern="(?P&lt;designation&gt;.+)\.bw$" directory="tracks" format="bigwig"/>
        </collection>
        <expand macro="saved_from_dna"/>
    </outputs>
    <tests>
        <!-- Gzip input, the built-in dictionary and many outputs -->
        <test expect_num_outputs="11">
            <param name="proteins" value="proteins.faa.gz" ftype="fasta.gz"/>
            <param name="formats" value="tsv,bed,gff3,summary,domains,interproscan,pfam-scan,a3m,jalview-features,jalview-annotations"/>
            <param name="pfam2go" value="pfam2go.txt" ftype="txt"/>
            <conditional name="tracks">
                <param name="kind" value="tracks"/>
            </conditional>
            <output name="tsv" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="P09067\t(18[5-9]|19\d|20[0-4])\t(24\d|25\d|260)\tPF00046\tHomeodomain\t.*"/>
                </assert_contents>
            </output>
            <output name="bed" ftype="bed">
                <expand macro="expect_calls"/>
            </output>
            <output name="gff3" ftype="gff3">
                <assert_contents>
                    <has_line_matching expression="P01112\tcavscan\tpolypeptide_domain\t1?\d\t1(5[5-9]|6\d|7[0-4])\t.*motif=PF00071.*;Ontology_term=GO:0003924,GO:0005525"/>
                </assert_contents>
            </output>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="O96001\t155\t0\t0\t.*"/>
                    <has_n_lines n="7"/>
                </assert_contents>
            </output>
            <output name="domains" ftype="fasta">
                <assert_contents>
                    <has_line_matching expression=">P01112/1?\d-1(5[5-9]|6\d|7[0-4]) PF00071\|Ras .*"/>
                </assert_contents>
            </output>
            <output name="interproscan" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="P01112\t\w{32}\t189\tPfam\tPF00071\t[^\t]*\t1?\d\t1(5[5-9]|6\d|7[0-4])\t.*\tGO:0003924\|GO:0005525\t-"/>
                </assert_contents>
            </output>
            <output name="pfam_scan" ftype="txt">
                <assert_contents>
                    <has_line_matching expression="P01112 +1?\d +1(5[5-9]|6\d|7[0-4]) .* PF00071 +Ras +Domain .* CL0023"/>
                </assert_contents>
            </output>
            <output name="a3m" ftype="a3m">
                <assert_contents>
                    <has_text text="&gt;P01112/"/>
                </assert_contents>
            </output>
            <output name="jalview_features" ftype="txt">
                <assert_contents>
                    <has_text text="P01112"/>
                </assert_contents>
            </output>
            <output name="jalview_annotations" ftype="txt">
                <assert_contents>
                    <has_line line="JALVIEW_ANNOTATION"/>
                </assert_contents>
            </output>
            <output_collection name="bedgraphs" type="list">
                <element name="PF00046" ftype="bedgraph">
                    <assert_contents>
                        <has_line_matching expression="P09067\t\d+\t269\t-?\d+\.\d+"/>
                    </assert_contents>
                </element>
            </output_collection>
            <assert_command>
                <has_text text="--threads &quot;${GALAXY_SLOTS:-1}&quot;"/>
            </assert_command>
        </test>
        <!-- No calls -->
        <test expect_num_outputs="3">
            <param name="proteins" value="no-domains.faa" ftype="fasta"/>
            <conditional name="tracks">
                <param name="kind" value="tracks"/>
            </conditional>
            <output name="tsv" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="1"/>
                </assert_contents>
            </output>
            <output name="bed" ftype="bed">
                <assert_contents>
                    <has_size size="0"/>
                </assert_contents>
            </output>
            <output_collection name="bedgraphs" type="list" count="0"/>
        </test>
        <!-- DNA, with its proteins and genes saved -->
        <test expect_num_outputs="3">
            <param name="proteins" value="assembly-a.fna" ftype="fasta"/>
            <param name="genes" value="meta"/>
            <section name="dna">
                <param name="genetic_code" value="11"/>
                <param name="save_proteins" value="true"/>
                <param name="save_genes" value="true"/>
            </section>
            <param name="formats" value="bed"/>
            <output name="bed" ftype="bed">
                <assert_contents>
                    <has_line_matching expression="a2\t(4[89]|5[0-2])\d\t(69|7[0-3])\d\tPF02597\|ThiS\t\d+\t-\t.*"/>
                    <has_n_columns n="12"/>
                </assert_contents>
            </output>
            <output name="saved_proteins" ftype="fasta">
                <assert_contents>
                    <has_line line="&gt;a2_2 a2:487-732(-)"/>
                </assert_contents>
            </output>
            <output name="saved_genes" ftype="gff3">
                <assert_contents>
                    <has_text text="ID=a2_2;"/>
                </assert_contents>
            </output>
        </test>
        <!-- A refused input -->
        <test expect_failure="true" expect_exit_code="1">
            <param name="proteins" value="dna.fna" ftype="fasta"/>
            <assert_stderr>
                <has_text text="proteins, line 1: this looks like DNA"/>
            </assert_stderr>
        </test>
        <!-- A dictionary that the data manager's test installed; bigWig -->
        <test expect_num_outputs="2">
            <param name="proteins" value="proteins.faa" ftype="fasta"/>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <conditional name="dictionary">
                <param name="source" value="table"/>
                <param name="installed" value="sh3-1-1d05937f"/>
            </conditional>
            <param name="motifs" value="sh3"/>
            <param name="formats" value="bed"/>
            <conditional name="tracks">
                <param name="kind" value="bigwig"/>
                <param name="track_motifs" value="sh3"/>
            </conditional>
            <section name="thresholds">
                <param name="probability" value="0"/>
                <param name="evalue" value="0.001"/>
                <param name="exhaustive" value="true"/>
            </section>
            <output name="bed" ftype="bed">
                <assert_contents>
                    <has_line_matching expression="P06239\t(5[2-9]|60)\t1(0[89]|1[0-6])\tsh3\t.*"/>
                    <has_line_matching expression="P62993\t\d\t[56]\d\tsh3\t.*"/>
                    <has_line_matching expression="P62993\t1[56]\d\t2[01]\d\tsh3\t.*"/>
                    <not_has_text text="P01112"/>
                </assert_contents>
            </output>
            <output_collection name="bigwigs" type="list" count="1">
                <element name="sh3" ftype="bigwig">
                    <assert_contents>
                        <has_size min="1000"/>
                    </assert_contents>
                </element>
            </output_collection>
            <assert_command>
                <has_text text="--evalue 0.001"/>
            </assert_command>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds domains and motifs in protein sequences and tells where each starts and ends. A protein language model (ESM-2)
describes every residue, and the description is matched against a *dictionary* of motifs. No alignment is needed.

Give it proteins in FASTA and keep the defaults to look for the built-in Pfam families. To look for a motif of your own,
make a dictionary with **cavscan train** and choose *From the history*. For DNA, choose how to find its proteins. BED and
GFF3 are then on the contigs, and the table gains the columns contig, contig_start, contig_end and strand.

**Outputs**

Each place where a motif is found is a *call*. The table has one row for each:

===================== ==============================================================================
Column                Meaning
===================== ==============================================================================
protein, start, end   The place. The first residue is 1, and the end is included. BED starts at 0
motif, name, clan     The family's accession and name, and its group of related families
score                 Higher is better
presence              The chance that a curated annotation would put this family or a relative here
probability           The chance that it would be this very family
evalue                The chance hits this good to expect in this protein, as in hmmscan
level                 *clan* if the probability is under 0.5 and it may be a sister family
partial               N, C or NC: the ends of the motif that are missing
nested_in             The motif that this call interrupts
===================== ==============================================================================

A protein without a call has no row, but it is in the summary. A *track* is one motif's evidence at each residue.

**What next**

**cavscan report** draws the calls, **cavscan project** puts them on the genome, and **cavscan compare** sets them against
HMMER's or InterProScan's. For a very large file, run this tool on the parts from **cavscan split**.

**Limits**

The built-in dictionary holds three fifths of Pfam, so a protein without a call may still have a known domain. For all
of Pfam, give Pfam-A.hmm to **cavscan train**. Calls are predictions, and can differ from HMMER's.
    ]]></help>
    <expand macro="citations"/>
</tool>
