<macros>
    <token name="@TOOL_VERSION@">0.8.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">25.1</token>
    <token name="@DEFAULT_MODEL@">facebook/esm2_t12_35M_UR50D</token>

    <xml name="edam" tokens="operation">
        <edam_topics>
            <edam_topic>topic_0160</edam_topic>
            <edam_topic>topic_0736</edam_topic>
        </edam_topics>
        <edam_operations>
            <edam_operation>@OPERATION@</edam_operation>
        </edam_operations>
    </xml>
    <xml name="requirements">
        <requirements>
            <requirement type="package" version="@TOOL_VERSION@">cavscan</requirement>
            <yield/>
        </requirements>
        <version_command>cavscan --version</version_command>
    </xml>
    <xml name="citations">
        <citations>
            <citation type="doi">10.48550/arXiv.2511.21614</citation>
            <citation type="doi">10.1126/science.ade2574</citation>
        </citations>
    </xml>

    <xml name="above_zero">
        <validator type="in_range" min="0" exclude_min="true" message="Give a number above 0."/>
    </xml>

    <!-- Free text keeps its quotes and dollars, so a command must pass it through shlex.quote. -->
    <xml name="text" tokens="argument,label,help">
        <param argument="@ARGUMENT@" type="text" optional="true" label="@LABEL@" help="@HELP@">
            <sanitizer sanitize="false"/>
        </param>
    </xml>

    <!-- The weights are a folder, so a job never turns to the hub. By id, 35M sorts first.
         A row goes by its hub id, since each data manager chooses a free_tag of its own, or none. -->
    <xml name="model" tokens="help" token_optional="false">
        <param argument="--model" type="select" optional="@OPTIONAL@" label="Protein language model" help="@HELP@">
            <options from_data_table="huggingface">
                <filter type="regexp" column="0" value="(?i).*esm-?2"/>
                <filter type="sort_by" column="0"/>
            </options>
            <yield/>
        </param>
    </xml>
    <xml name="needed_model" tokens="help">
        <expand macro="model" help="@HELP@">
            <validator type="no_options" message="No ESM-2 weights are installed. Ask your Galaxy's administrator to run the cavscan data manager."/>
        </expand>
    </xml>
    <token name="@MODEL@">
        #if $model
            --model '$model.fields.path'
        #end if
        --threads "\${GALAXY_SLOTS:-1}"
    </token>

    <xml name="reading">
        <section name="reading" title="Reading proteins">
            <param argument="--ungap" type="boolean" truevalue="--ungap" falsevalue="" label="Remove an alignment's gaps" help="Positions then count residues, not columns."/>
            <param argument="--allow-dna" type="boolean" truevalue="--allow-dna" falsevalue="" label="Read sequences that look like DNA as proteins" help="They are not translated."/>
            <param argument="--skip-invalid" type="boolean" truevalue="--skip-invalid" falsevalue="" label="Skip records that are not protein sequences" help="The job's messages name them."/>
        </section>
    </xml>
    <token name="@READING@">$reading.ungap $reading.allow_dna $reading.skip_invalid</token>

    <!-- Only Bioconda has it, so cavscan's own recipe cannot require it. -->
    <xml name="pyrodigal">
        <requirement type="package" version="3.7.1">pyrodigal</requirement>
    </xml>
    <xml name="dna">
        <param argument="--genes" type="select" optional="true" label="If the sequences are DNA, how to find their proteins" help="BED and GFF3 are then on the contigs. Leave it empty for proteins, and for the CDS features of a GenBank or EMBL file.">
            <option value="prokaryote">Call the genes of one bacterial or archaeal genome</option>
            <option value="meta">Call the genes of a metagenome, of plasmids or of phages</option>
            <option value="transcripts">Take the open reading frames of assembled transcripts</option>
            <option value="frames">Translate all six frames, for eukaryotic contigs and pseudogenes</option>
        </param>
        <section name="dna" title="Reading DNA">
            <param argument="--genetic-code" type="integer" optional="true" min="1" max="33" label="Genetic code" help="NCBI's number. Leave it empty for 11 in a genome, 11 or 4 as suits each contig of a metagenome, and else 1."/>
            <param argument="--save-proteins" type="boolean" truevalue="--save-proteins proteins.faa" falsevalue="" label="Save the proteins as FASTA"/>
            <param argument="--save-genes" type="boolean" truevalue="--save-genes genes.gff3" falsevalue="" label="Save their coding sequences as GFF3"/>
        </section>
    </xml>
    <token name="@DNA@">
        #if $genes
            --genes $genes
        #end if
        #if str($dna.genetic_code)
            --genetic-code $dna.genetic_code
        #end if
        $dna.save_proteins $dna.save_genes
    </token>
    <xml name="saved_from_dna">
        <data name="saved_proteins" format="fasta" from_work_dir="proteins.faa" label="${tool.name} on ${on_string}: proteins">
            <filter>dna['save_proteins']</filter>
        </data>
        <data name="saved_genes" format="gff3" from_work_dir="genes.gff3" label="${tool.name} on ${on_string}: genes">
            <filter>dna['save_genes']</filter>
        </data>
    </xml>

    <xml name="calls" tokens="name">
        <param name="@NAME@" type="data" format="tabular,gff3,bed" label="Calls" help="The table, GFF3 or BED from cavscan scan. BED holds the least."/>
    </xml>

    <!-- A genome is named after its file. The folders keep the order, and tell datasets of one name apart. -->
    <token name="@LINK_GENOMES@"><![CDATA[
        #import re
        #from shlex import quote
        #for $number, $file in enumerate($calls)
            #set $folder = 'calls/%06d' % $number
            #set $link = $folder + '/' + re.sub(r'^[.]|/', '_', str($file.element_identifier))[:80] + '.tsv'
            mkdir -p $folder && ln -s '$file' $quote($link) &&
        #end for
    ]]></token>
    <xml name="figure_format">
        <change_format>
            <when input="figure" value="pdf" format="pdf"/>
            <when input="figure" value="svg" format="svg"/>
        </change_format>
    </xml>

    <!-- A collection becomes a folder of tracks again. A track covers its protein, so its last end is the length. -->
    <xml name="tracks" tokens="help">
        <param argument="--tracks" type="data_collection" collection_type="list" format="bedgraph" optional="true" label="Tracks" help="@HELP@"/>
    </xml>
    <xml name="link_tracks">
        <configfiles>
            <configfile name="link_tracks"><![CDATA[#slurp
#import re
set -e
mkdir tracks
#if $tracks
    #for $motif in $tracks.keys()
        #set $stem = re.sub(r'[^\w%.+~-]', '_', str($motif))
        ln -s '$tracks[$motif]' 'tracks/${stem}.bedgraph'
    #end for
#end if
find tracks -name '*.bedgraph' -exec cat {} + |
    awk '{ end[\$1] = \$3 } END { for (id in end) print id "\t" end[id] }' > tracks/lengths.tsv
            ]]></configfile>
        </configfiles>
    </xml>

    <!-- Lines of BED for test-data/proteins.faa. Ends may move by ten residues with the dictionary. -->
    <xml name="expect_calls">
        <assert_contents>
            <has_line_matching expression="P09067\t(18[5-9]|19\d|20[0-4])\t(24\d|25\d|260)\tPF00046\|Homeodomain\t.*"/>
            <has_line_matching expression="P06239\t1(1[6-9]|2\d|3[0-6])\t2[01]\d\tPF00017\|SH2\t.*"/>
            <has_line_matching expression="P01112\t1?\d\t1(5[5-9]|6\d|7[0-4])\tPF00071\|Ras\t.*"/>
            <has_line_matching expression="P17026\t\d+\t\d+\tPF00096\|zf-C2H2\t.*" min="3" max="6"/>
            <not_has_text text="O96001"/>
            <has_n_columns n="9"/>
            <yield/>
        </assert_contents>
    </xml>
</macros>
