<tool id="cavscan_compare" name="cavscan compare" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>set calls against HMMER's or InterProScan's</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0256"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        #from shlex import quote
        ln -s '$ours' calls &&
        ln -s '$theirs' other-annotation &&
        cavscan compare calls other-annotation --tsv comparison.tsv --merged merged.bed $all_hits
        #if $other_tool
            --other-tool=$quote(str($other_tool))
        #end if
        #if $clans
            --clans '$clans'
        #end if
    ]]></command>
    <inputs>
        <expand macro="calls" name="ours"/>
        <param name="theirs" type="data" format="txt,tabular,gff3,bed" label="The other annotation" help="The table of per-domain hits from hmmsearch or hmmscan, the table of InterProScan, pfam_scan, eggNOG-mapper or dbCAN, GFF3 or BED."/>
        <expand macro="text" argument="--other-tool" label="Name of the other tool" help="The report labels that side with it. Leave it empty for the program that the file's format shows; a BED file shows none."/>
        <param argument="--clans" type="data" format="tabular" optional="true" label="Pfam's table of clans" help="Pfam-A.clans.tsv. Without it, the clans are those of Pfam 38."/>
        <param argument="--all-hits" type="boolean" truevalue="--all-hits" falsevalue="" label="Keep every hit of the other annotation" help="Otherwise HMMER's weak and overlapping hits are left out, as are InterProScan's analyses other than Pfam."/>
    </inputs>
    <outputs>
        <data name="comparison" format="tabular" from_work_dir="comparison.tsv" label="${tool.name} on ${on_string}: verdicts"/>
        <data name="merged" format="bed" from_work_dir="merged.bed" label="${tool.name} on ${on_string}: merged"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="ours" value="hxb5.bed" ftype="bed"/>
            <param name="theirs" value="proteins.domtblout" ftype="txt"/>
            <output name="comparison" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="P09067\tagreed\t195\t251\tPF00046\t.*\t195\t251\tPF00046\t.*\tHMMER"/>
                    <has_text text="theirs_only" n="12"/>
                </assert_contents>
            </output>
            <output name="merged" ftype="bed">
                <expand macro="expect_calls">
                    <has_text text="PF00096|zf-C2H2" n="5"/>
                </expand>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Shows where **cavscan scan** and another tool agree about the same proteins, and joins the two annotations. Two regions
*meet* when they share at least half of the shorter one.

=========== ==================================================
Verdict     Meaning
=========== ==================================================
agreed      They meet and have the same family
same_clan   They meet and are related families
conflicting They meet and are unrelated
ours_only   Only cavscan has a call here
theirs_only Only the other tool has one
=========== ==================================================

The *merged* BED holds all of the other tool's regions, and the calls that only cavscan made. Give the verdicts to
**cavscan report** to see both sides on each protein.
    ]]></help>
    <expand macro="citations"/>
</tool>
