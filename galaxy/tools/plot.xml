<tool id="cavscan_plot" name="cavscan plot" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>draw the domains of proteins, or a motif's logo</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0564"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @LINK_GENOMES@
        #if $tracks
            sh '$link_tracks' &&
        #end if
        cavscan plot calls/*/*.tsv $itol
        #if $proteins
            --proteins '$proteins'
        #end if
        #if $order
            --order '$order'
        #end if
        #if $motif
            --motif=$quote(str($motif))
        #end if
        #if $protein
            --protein=$quote(str($protein))
        #end if
        #if $tracks
            --tracks tracks
        #end if
        #if $known
            --known '$known'
        #end if
        @READING@
        #if $figure != 'none'
            --out 'drawn.$figure' && mv 'drawn.$figure' drawn
        #end if
    ]]></command>
    <expand macro="link_tracks"/>
    <inputs>
        <param name="calls" type="data" format="tabular,gff3,bed,txt,safetensors" multiple="true" label="Calls, or a dictionary for a logo" help="The table from cavscan scan, or one for each genome. Another program's table will do."/>
        <param argument="--proteins" type="data" format="fasta,fasta.gz,binary" optional="true" label="The proteins that were scanned" help="With them, proteins without a call are drawn too. BED, GFF3 and a figure of one protein need them."/>
        <param argument="--order" type="data" format="newick,nhx,nex,tabular,csv,txt,fasta" optional="true" label="The proteins to draw, in their order" help="A list of ids, FASTA, or a tree, which is drawn too."/>
        <expand macro="text" argument="--motif" label="Or draw the proteins that have this motif" help="An accession, a name or a clan. Of a dictionary, it is the motif whose logo to draw."/>
        <expand macro="text" argument="--protein" label="Or draw this protein alone, in detail" help="Its id, or one field of an id like sp|Q9NHV9|VAV_DROME."/>
        <expand macro="tracks" help="The bedGraph collection from the same scan, to draw under one protein."/>
        <param argument="--known" type="data" format="txt,tabular,gff3,bed" optional="true" label="Known annotations to draw above one protein"/>
        <param name="figure" type="select" label="Figure" help="It holds up to 500 proteins.">
            <option value="png" selected="true">PNG</option>
            <option value="pdf">PDF</option>
            <option value="svg">SVG</option>
            <option value="none">None</option>
        </param>
        <param argument="--itol" type="boolean" truevalue="--itol itol.txt" falsevalue="" label="Write the domains as a dataset for iTOL" help="Give the tree above, so that the ids are spelled as its leaves are."/>
        <expand macro="reading"/>
    </inputs>
    <outputs>
        <data name="drawn" format="png" from_work_dir="drawn" label="${tool.name} on ${on_string}: figure">
            <filter>figure != 'none'</filter>
            <expand macro="figure_format"/>
        </data>
        <data name="domains" format="txt" from_work_dir="itol.txt" label="${tool.name} on ${on_string}: iTOL">
            <filter>itol</filter>
        </data>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="calls" value="proteins.bed" ftype="bed"/>
            <param name="proteins" value="proteins.faa.gz" ftype="fasta.gz"/>
            <param name="motif" value="SH2"/>
            <param name="figure" value="svg"/>
            <param name="itol" value="true"/>
            <output name="drawn" ftype="svg">
                <assert_contents>
                    <has_text text="P62993"/>
                    <not_has_text text="P01112"/>
                </assert_contents>
            </output>
            <output name="domains" ftype="txt">
                <assert_contents>
                    <has_line_matching expression="P62993\t217\tRE\|4\|49\|.{7}\|SH3_1\t.*"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <param name="calls" value="hxb5.bed" ftype="bed"/>
            <param name="proteins" value="proteins.faa" ftype="fasta"/>
            <param name="protein" value="P09067"/>
            <param name="tracks">
                <collection type="list">
                    <element name="PF00046" value="hxb5.bedgraph" ftype="bedgraph"/>
                </collection>
            </param>
            <param name="figure" value="svg"/>
            <output name="drawn" ftype="svg">
                <assert_contents>
                    <has_text text="Score per residue"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Draws a figure for a paper from the results of **cavscan scan**.

=================================== ==============================================================
Given                               It draws
=================================== ==============================================================
calls                               each protein as a row of domains, all on one scale
calls and a list or a tree          those proteins in that order, beside the tree
calls, the proteins and one id      that protein, over its tracks and under any known annotations
a dictionary                        the logo of a motif
=================================== ==============================================================

With the calls of several genomes, a protein is named after its genome too, as in ``ecoli_P0A6Y8``. To show the domains
in iTOL, download the dataset and drop it onto your tree there.
    ]]></help>
    <expand macro="citations"/>
</tool>
