<tool id="cavscan_report" name="cavscan report" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>view domains or hits in a web page</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0564"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        #from shlex import quote
        ln -s '$calls' calls &&
        #if $proteins
            ln -s '$proteins' proteins &&
        #end if
        #if $tracks
            sh '$link_tracks' &&
        #end if
        cavscan report calls --out report.html
        --title=$quote(str($title or ($proteins or $calls).element_identifier))
        #if $proteins
            --proteins proteins
        #end if
        #if $tracks
            --tracks tracks
        #end if
        #if $summary
            --summary '$summary'
        #end if
        #if $queries
            --queries '$queries'
        #end if
        #if $comparison
            --comparison '$comparison' --other-tool=$quote(str($other_tool or ''))
        #end if
        @READING@
    ]]></command>
    <expand macro="link_tracks"/>
    <inputs>
        <param name="calls" type="data" format="tabular,gff3,bed" label="Calls or hits" help="The table, GFF3 or BED from cavscan scan, or the table from cavscan search."/>
        <param argument="--proteins" type="data" format="fasta,fasta.gz" optional="true" label="The proteins that were scanned" help="A scan needs them, and a search does not."/>
        <param argument="--queries" type="data" format="fasta,fasta.gz" optional="true" label="The queries of the search" help="With them, the report of a search also lists the queries without a hit."/>
        <param argument="--summary" type="data" format="tabular" optional="true" label="The summary from the same scan" help="With it, the report also counts the proteins without a call, and refuses any that were not scanned."/>
        <expand macro="tracks" help="The bedGraph collection from the same scan, to draw under each protein."/>
        <param argument="--comparison" type="data" format="tabular" optional="true" label="Verdicts from cavscan compare" help="To show the other tool's regions as well."/>
        <expand macro="text" argument="--other-tool" label="Name of the other tool" help="Leave it empty for the name that cavscan compare recorded."/>
        <expand macro="text" argument="--title" label="Title" help="Leave it empty for the name of the proteins' dataset."/>
        <expand macro="reading"/>
    </inputs>
    <outputs>
        <data name="report" format="html" from_work_dir="report.html"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="calls" value="hxb5.bed" ftype="bed"/>
            <param name="proteins" value="proteins.faa.gz" ftype="fasta.gz"/>
            <param name="tracks">
                <collection type="list">
                    <element name="PF00046" value="hxb5.bedgraph" ftype="bedgraph"/>
                </collection>
            </param>
            <param name="comparison" value="hxb5-comparison.tsv" ftype="tabular"/>
            <param name="other_tool" value="HMMER"/>
            <param name="title" value="&lt;b&gt; $(echo x)"/>
            <output name="report" ftype="html">
                <assert_contents>
                    <has_text text="&amp;lt;b&amp;gt; $(echo x)"/>
                    <has_text text="HMMER only"/>
                    <has_text_matching expression="P09067.*195.*251.*Homeodomain"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Makes one web page from the results of **cavscan scan**. If the scan had any option under *Reading proteins*, repeat it.

Most Galaxy servers do not run a page's scripts, and show it as plain text. You then see the counts and the first 500 calls
with their positions at the top. **Download the report and open it** to search, filter and save the calls and to zoom into each
protein's domains and tracks. The file needs no network.

From the table of **cavscan search**, it makes a page on which you can filter the hits, see their alignments and save them.
    ]]></help>
    <expand macro="citations"/>
</tool>
