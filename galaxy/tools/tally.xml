<tool id="cavscan_tally" name="cavscan tally" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>count families in many genomes, and test their enrichment</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_3501"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @LINK_GENOMES@
        cavscan tally calls/*/*.tsv --by $by --count $count --tsv counts.tsv $all_hits --dictionary pfam
        #if $dictionary
            #for $file in $dictionary
                --dictionary '$file'
            #end for
        #end if
        #if $pfam2go
            --pfam2go '$pfam2go'
        #end if
        #if $order
            --order '$order'
        #end if
        #if $groups
            --groups '$groups'
        #end if
        #if $listed
            --list '$listed'
        #end if
        #if $background
            --background '$background'
        #end if
        #if $groups or $listed
            --enrichment enrichment.tsv
        #end if
        #if $figure != 'none'
            --top $top --heatmap 'heatmap.$figure' && mv 'heatmap.$figure' heatmap
        #end if
    ]]></command>
    <inputs>
        <param name="calls" type="data" format="tabular,gff3,bed,txt" multiple="true" label="Calls, one dataset for each genome" help="The tables from cavscan scan, or another program's. A genome has the name of its element of the collection, or of its dataset."/>
        <param argument="--by" type="select" label="A row for each">
            <option value="family" selected="true">Family</option>
            <option value="clan">Clan</option>
            <option value="go">GO term</option>
            <option value="architecture">Architecture: a protein's families in their order</option>
        </param>
        <param argument="--count" type="select" label="Count">
            <option value="proteins" selected="true">The proteins that have it</option>
            <option value="copies">Its copies</option>
        </param>
        <param argument="--groups" type="data" format="tabular,csv,txt" optional="true" label="To test two groups of genomes: the groups" help="A row for each genome, with its name and then its group."/>
        <param name="listed" argument="--list" type="data" format="tabular,csv,txt,fasta" optional="true" label="Or, to test some proteins of one genome against the rest: their ids"/>
        <param argument="--background" type="data" format="tabular,csv,txt,fasta,fasta.gz" optional="true" label="All the proteins that could have been on that list" help="Their ids, their FASTA or the scan's summary. Without it, the proteins that have a call."/>
        <param argument="--order" type="data" format="newick,nhx,nex,tabular,txt" optional="true" label="The order of the genomes" help="A list of their names, or a tree."/>
        <param name="figure" type="select" label="Heatmap">
            <option value="png" selected="true">PNG</option>
            <option value="pdf">PDF</option>
            <option value="svg">SVG</option>
            <option value="none">None</option>
        </param>
        <param argument="--top" type="integer" value="40" min="1" max="500" label="Rows of the heatmap" help="Those with the lowest P-values, or without a test those that vary most."/>
        <param argument="--dictionary" type="data" format="safetensors" multiple="true" optional="true" label="Dictionaries of your own that hold GO terms" help="Pfam's terms are built in."/>
        <param argument="--pfam2go" type="data" format="txt" optional="true" label="Other GO terms" help="The Gene Ontology's pfam2go file, to use in place of the built-in terms. It needs a row for each GO term."/>
        <param argument="--all-hits" type="boolean" truevalue="--all-hits" falsevalue="" label="Count every hit of another program's table" help="Otherwise HMMER's weak and overlapping hits are left out, as are InterProScan's analyses other than Pfam."/>
    </inputs>
    <outputs>
        <data name="counts" format="tabular" from_work_dir="counts.tsv" label="${tool.name} on ${on_string}: counts"/>
        <data name="enrichment" format="tabular" from_work_dir="enrichment.tsv" label="${tool.name} on ${on_string}: enrichment">
            <filter>groups or listed</filter>
        </data>
        <data name="heatmap" format="png" from_work_dir="heatmap" label="${tool.name} on ${on_string}: heatmap">
            <filter>figure != 'none'</filter>
            <expand macro="figure_format"/>
        </data>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="calls" value="proteins.bed,vav.bed" ftype="bed"/>
            <param name="count" value="copies"/>
            <param name="figure" value="svg"/>
            <output name="counts" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="family\tname\tdescription\tproteins.bed\tvav.bed"/>
                    <has_line_matching expression="PF00017\tSH2\t.*\t2\t1"/>
                    <has_line_matching expression="PF00096\tzf-C2H2\t.*\t5\t0"/>
                </assert_contents>
            </output>
            <output name="heatmap" ftype="svg">
                <assert_contents>
                    <has_text text="PF00096"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="2">
            <param name="calls" value="proteins.bed" ftype="bed"/>
            <param name="listed" value="hxb5.bed" ftype="bed"/>
            <param name="background" value="proteins.faa" ftype="fasta"/>
            <param name="figure" value="none"/>
            <output name="enrichment" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="PF00046\tHomeodomain\t.*\t1\t0\t0\t5\tInf\tlisted\t0.1666667\t1"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Joins the results of **cavscan scan** on several genomes into one table, with a row for each family, clan, GO term or
architecture and a column for each genome, and draws the rows that differ most as a heatmap. Scan every genome with the
same dictionary and thresholds.

With two groups of genomes, it tests whether more of one group's genomes have a family than of the other's. With a list of
proteins and one genome, it tests whether more of the listed proteins have it than of the rest. The test is Fisher's, on
two sides, and the q-value is Benjamini and Hochberg's.

**Related genomes are not independent.** Twenty strains of one species count as twenty, though they inherited a family
once, so the P-values are too low wherever the groups follow the tree. Keep one genome of each lineage, and take the result
as a list of candidates.
    ]]></help>
    <expand macro="citations"/>
</tool>
